"""What is true of a ground task: mutexes, symmetries, and bounds on its numbers."""
