"""Compiles the hot modules. Used by setup.py, and not installed."""
