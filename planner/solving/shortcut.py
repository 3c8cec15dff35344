"""Decides when a grounding has gone on for long enough to try without it."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.model.task import Ground
    from planner.solving.lifted import LiftedSearch
    from planner.solving.run import Run

PATIENCE = 250  # Ticks of the grounder, about half a second.
MOST_WORK_PER_TICK = 4000


class Shortcut(Exception):
    """Ends a grounding, with the plan that made it needless."""

    def __init__(self, actions: list[Ground]) -> None:
        super().__init__()
        self.actions = actions


class Race:
    """The grounder's tick. The longer grounding takes, the more the lifted search gets."""

    def __init__(self, run: Run) -> None:
        self.run, self.ticks = run, 0
        self.search: LiftedSearch | None = None

    def __call__(self) -> None:
        run = self.run
        run.tick()
        self.ticks += 1
        # A shortest plan is a cheapest one only where there is no metric.
        if self.ticks < PATIENCE or (run.options.optimal and run.task.metric):
            return
        if self.search is None:
            from planner.solving.lifted import LiftedSearch

            self.search = LiftedSearch(run.task, run.options.optimal, run.tick)
        actions = self.search.advance(min(4 * self.ticks, MOST_WORK_PER_TICK))
        if actions is not None:
            raise Shortcut(actions)
