"""The search loops, and the open lists that they run on."""
