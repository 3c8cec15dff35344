"""A fast classical planner for PDDL."""

__version__ = "0.1.0"
