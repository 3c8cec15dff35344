"""Searching a task that has not been grounded."""
