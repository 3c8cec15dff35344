"""A fast classical planner for PDDL."""
