"""Plans as jobs that bring goals nearer, and the legs of travel between them."""
