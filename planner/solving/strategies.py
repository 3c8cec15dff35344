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

# Sets of the options that only some strategies take.
OPEN_LIST = ("open_list",)
LENGTHS = (*OPEN_LIST, "length", "max_length")
TOP = (*LENGTHS, "top")
ALL = (*LENGTHS, "all", "count")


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
    takes: tuple[str, ...] = ()

    def start(self, run: Run) -> Steps:
        module, _, function = self.entry.partition(":")
        steps: Steps = getattr(__import__(f"planner.solving.{module}", fromlist="*"), function)(run)
        return steps


STRATEGIES = {
    "bfs": Strategy("textbook:breadth_first", "breadth-first", YES, IF_UNIFORM, takes=LENGTHS),
    "dfs": Strategy("answers:depth_first", "depth-first, checking its path", FINITE, takes=ALL),
    "dfs-graph": Strategy(
        "answers:graph_depth_first",
        "depth-first, checking all visited states",
        FINITE,
        takes=(*OPEN_LIST, "max_length"),
    ),
    "iddfs": Strategy(
        "answers:iterative_deepening", "iterative deepening", YES, IF_UNIFORM, takes=ALL
    ),
    "ucs": Strategy("textbook:uniform_cost", "uniform-cost", YES, YES, takes=TOP),
    "greedy": Strategy("textbook:greedy", "greedy best-first", FINITE, NO, True, takes=LENGTHS),
    "greedy-preferred": Strategy(
        "textbook:greedy_preferred",
        "greedy, with preferred operators",
        FINITE,
        takes_heuristic=True,
        takes=OPEN_LIST,
    ),
    "astar": Strategy("textbook:astar", "A*", YES, IF_ADMISSIBLE, True, takes=TOP),
    "wastar": Strategy(
        "textbook:weighted_astar", "weighted A*", YES, NO, True, takes=(*LENGTHS, "weight")
    ),
    "idastar": Strategy(
        "answers:idastar", "iterative-deepening A*", YES, IF_ADMISSIBLE, True, takes=(*ALL, "top")
    ),
    "hill-climbing": Strategy(
        "textbook:hill_climbing", "to the best successor, if better", NO, NO, True, takes=OPEN_LIST
    ),
    "ehc": Strategy(
        "textbook:enforced_hill_climbing", "enforced hill climbing", NO, NO, True, takes=OPEN_LIST
    ),
    "backward": Strategy(
        "textbook:backward",
        "uniform-cost, regressing the goal",
        optimal=YES,
        keeps_all_plans=False,
        takes=OPEN_LIST,
    ),
    "subgoals": Strategy(
        "subgoals:in_stages", "the goals in stages", FINITE, NO, True, takes=(*OPEN_LIST, "stages")
    ),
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
ANYTIME = Strategy("anytime:better_plans", keeps_all_plans=False, observable=False)
ENUMERATION = Strategy("answers:enumerate_plans", optimal=YES, takes=(*ALL, "top"))
BOUNDED = Strategy("answers:bounded_plan", optimal=YES, takes=LENGTHS)


def strategy_for(options: Options) -> Strategy:
    if options.search is not None:
        return STRATEGIES[options.search]
    if options.anytime:
        return ANYTIME
    # Whether a path has a loop depends on all of it, which only a depth-first search knows.
    needs_paths = options.loop_free and (options.top is not None or options.length is not None)
    if options.all or options.count or needs_paths:
        return ENUMERATION if options.heuristic is None else STRATEGIES["idastar"]
    if options.top is not None:
        return STRATEGIES["astar"]
    if options.bounded and options.heuristic is None:
        return BOUNDED
    if options.heuristic is not None or options.observed:
        return STRATEGIES["astar" if options.optimal else "greedy"]
    return OPTIMAL if options.optimal else DEFAULT
