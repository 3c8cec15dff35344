"""Arguments in, exit code out: the only place that prints or exits."""
