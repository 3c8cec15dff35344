"""When the plans from counts of operators get their turns. They come soon, or never."""

from planner.solving.portfolios.portfolio import Member, lasting_member
from planner.solving.run import Run

# The work of setting up a linear program. An easy task is done before it has been spent.
SET_UP = 12_000_000
SET_UP_PER_SIZE = 600
FLIPS_DELAY = 1_000_000


def counting_members(run: Run, *, has_plan: bool) -> list[Member]:
    """Counts say most where steps use up what they need, or where numbers or costs decide.

    Delays and sprints are in multiples of the set-up.
    """
    task, is_uniform = run.task, run.scale.uniform
    set_up = SET_UP + SET_UP_PER_SIZE * task.size
    is_plain = is_uniform and not task.has_numeric_fluents
    if task.uses_what_it_needs and not is_plain:
        share, delay, sprint = 0.5, 0.5 if is_uniform else 0.25, 5
    elif task.uses_what_it_needs and not has_plan:
        share, delay, sprint = 0.2, 1, 1
    elif task.has_numeric_fluents:
        share, delay, sprint = 0.3, 0.5, 2
    else:
        share, delay, sprint = 0.2, 0.7 if has_plan and not is_uniform else 4, 2
    members = [
        lasting_member(run, "counts", share=share, delay=delay * set_up, sprint=sprint * set_up)
    ]
    if task.has_conditional_effects:
        delay = FLIPS_DELAY + 100 * task.size
        members.append(lasting_member(run, "flips", share=0.2, delay=delay, sprint=set_up))
    return members
