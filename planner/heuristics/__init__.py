"""Estimates of the cost to the goal, one per module."""
