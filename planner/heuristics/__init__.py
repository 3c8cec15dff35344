"""Estimates of the cost to the goal, and the relaxation that several of them share."""
