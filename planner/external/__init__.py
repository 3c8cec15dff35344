"""Runs other planners as separate programs, and judges what they claim."""
