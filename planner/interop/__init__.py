"""The libraries unified-planning and `pddl`: their tasks as ours, and this planner as an engine."""
