"""The actions that led somewhere, as a list whose beginning many situations can share."""

from planner.model.task import Ground

Past = tuple["Past", Ground] | None  # The actions before the last, and the last.


def actions_in(past: Past) -> tuple[Ground, ...]:
    """First to last."""
    actions = []
    while past:
        past, action = past
        actions.append(action)
    return tuple(reversed(actions))
