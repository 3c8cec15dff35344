"""Limits on time and memory, and work that runs in slices on a thread."""
