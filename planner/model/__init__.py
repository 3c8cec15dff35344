"""The lifted task, plans, results and errors, as plain immutable values."""
