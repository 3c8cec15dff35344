"""Pattern databases under saturated cost partitioning, grown in step with the search."""
