"""Model to ground task: normal form, reachability and mutex groups."""
