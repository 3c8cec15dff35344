"""Ways to expand fewer states and still find a cheapest plan."""
