"""Text to model, with every mistake located."""
