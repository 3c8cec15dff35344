"""Relations, and the joins and fixpoints over them."""
