"""Search over sets of states, held as binary decision diagrams."""
