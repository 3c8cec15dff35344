"""Several searches that share the time: the default, `--optimal` and `--anytime`."""
