"""State spaces: what a search sees of a task."""
