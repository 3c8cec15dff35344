"""Model to ground task: reachability, pruning, mutex groups and symmetries."""
