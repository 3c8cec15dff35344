"""Finds the cause of a mistake and words it. Imported only once reading has failed."""
