"""What actions mean: the plain interpreter on the lifted task."""
