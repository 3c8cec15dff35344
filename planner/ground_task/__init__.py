"""The ground task, as immutable and numbered values."""
