"""unified-planning, pddl objects, external planners and comparisons."""
