"""Model to ground task: reachability, instantiation, relevance, mutex groups and variables."""
