"""Why there is no plan, and likely modelling slips."""
