"""What users ask of a plan once they have one: why its steps are there, and how good it is."""
