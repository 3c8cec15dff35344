"""The strategies by name, with what each guarantees."""

from __future__ import annotations

from planner.model.value import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.solving.options import Options
    from planner.solving.run import Run, Steps

YES, NO = "yes", "no"
FINITE = "on a finite task"
IF_ADMISSIBLE = "if admissible"
IF_UNIFORM = "if costs are equal"


class Strategy(Value):
    """`entry` is a module of this package and a function in it, imported only when it runs.

    The function takes the `Run`, yields plans, and records on the run what it proves.
    """

    entry: str
    summary: str = ""
    complete: str = YES
    optimal: str = NO
    takes_heuristic: bool = False
    keeps_all_plans: bool = True  # It sees every action, whether or not that helps the goal.
    observable: bool = True

    def start(self, run: Run) -> Steps:
        module, _, function = self.entry.partition(":")
        steps: Steps = getattr(__import__(f"planner.solving.{module}", fromlist="*"), function)(run)
        return steps


STRATEGIES = {
    "bfs": Strategy("textbook:breadth_first", "breadth-first", YES, IF_UNIFORM),
    "ucs": Strategy("textbook:uniform_cost", "uniform-cost", YES, YES),
    "greedy": Strategy("textbook:greedy", "greedy best-first", FINITE, NO, True),
    "greedy-preferred": Strategy(
        "textbook:greedy_preferred", "greedy, with preferred operators", FINITE, NO, True
    ),
    "astar": Strategy("textbook:astar", "A*", YES, IF_ADMISSIBLE, True),
    "wastar": Strategy("textbook:weighted_astar", "weighted A*", YES, NO, True),
    "lazy-greedy": Strategy(
        "agile:lazy_greedy_alone", "greedy, deferred, preferred operators", FINITE, NO, True, False
    ),
    "lama": Strategy(
        "agile:lama_alone", "deferred, on FF and landmarks", FINITE, keeps_all_plans=False
    ),
    "yahsp": Strategy(
        "agile:lookahead_alone",
        "greedy, with relaxed-plan lookahead",
        FINITE,
        keeps_all_plans=False,
    ),
    "bfws": Strategy("agile:width_alone", "best-first width search", NO, keeps_all_plans=False),
    "symbolic": Strategy(
        "symbolic:symbolic_alone",
        "bidirectional uniform-cost, on decision diagrams",
        optimal=YES,
        keeps_all_plans=False,
        observable=False,
    ),
}
DEFAULT = Strategy("agile:good_plan", keeps_all_plans=False)
OPTIMAL = Strategy("optimal:cheapest_plan", optimal=YES, keeps_all_plans=False)
ANYTIME = Strategy("anytime:better_plans", keeps_all_plans=False)


def strategy_for(options: Options) -> Strategy:
    if options.search is not None:
        return STRATEGIES[options.search]
    if options.anytime:
        return ANYTIME
    if options.heuristic is not None or options.trace or options.observer:
        return STRATEGIES["astar" if options.optimal else "greedy"]
    return OPTIMAL if options.optimal else DEFAULT
