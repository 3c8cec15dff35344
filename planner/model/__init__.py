"""The lifted task, plans, results and errors as immutable values, and pure functions of them."""
