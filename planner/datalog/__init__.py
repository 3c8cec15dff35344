"""Relations, and the joins and fixed points over them."""
