"""Flat arrays, hash tables and queues for the compiled modules."""
