"""Plans from counts: first how often each operator runs, and then in which order."""
