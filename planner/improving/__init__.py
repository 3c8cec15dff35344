"""A better plan from a plan."""
