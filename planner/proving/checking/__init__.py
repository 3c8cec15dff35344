"""Checks invariants in exact arithmetic. It shares no code with what finds them, on purpose."""
