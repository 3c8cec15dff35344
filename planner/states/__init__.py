"""Packed states, their registry, successors and axiom evaluation."""
