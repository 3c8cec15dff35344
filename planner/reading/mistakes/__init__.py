"""Finds the cause of a mistake and words it. Imported only for text that is out of the ordinary."""
