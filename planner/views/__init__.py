"""Results as text, JSON, pictures and pages."""
