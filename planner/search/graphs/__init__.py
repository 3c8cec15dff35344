"""Searches that keep the graph they explore, to count or list the plans in it."""
