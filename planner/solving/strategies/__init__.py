"""The named strategies. Each is a function of a `Run` that yields plans."""
