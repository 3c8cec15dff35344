"""The strategies and heuristics by name, with what each guarantees.

A small task is solved in about the time that its imports take. So the code of each row is imported
only when it runs, and that is done here alone.
"""

from __future__ import annotations

from planner.heuristics.heuristic import Heuristic
from planner.model.value import Value
from planner.solving.options import Options
from planner.solving.run import Run, Steps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def lazily(place: str) -> Callable[..., Any]:
    """The function or class at `package.module:name` in `planner`. Its first call imports it."""
    module, _, name = place.partition(":")

    def call(*arguments: object, **keywords: object) -> Any:
        return getattr(__import__(f"planner.{module}", fromlist="*"), name)(*arguments, **keywords)

    return call


class Estimate(Value):
    """`build` is called with a `Workspace` and a `Meter`, and gives the `Heuristic`."""

    build: Callable[..., Heuristic]
    summary: str
    admissible: bool = False


HEURISTICS = {
    "blind": Estimate(lazily("heuristics.heuristic:blind"), "0 everywhere", admissible=True),
    "goal-count": Estimate(lazily("heuristics.goal_count:GoalCount"), "the goals that do not hold"),
    "hmax": Estimate(
        lazily("heuristics.additive:hmax"),
        "the costliest goal, if deletes are ignored",
        admissible=True,
    ),
    "hadd": Estimate(
        lazily("heuristics.additive:hadd"), "the sum of the goals' costs, if deletes are ignored"
    ),
    "ff": Estimate(lazily("heuristics.additive:ff"), "the cost of a plan that ignores deletes"),
    "landmarks": Estimate(
        lazily("heuristics.landmarks:landmark_count"), "the landmarks that are still to be reached"
    ),
    "lmcut": Estimate(
        lazily("heuristics.lmcut:lmcut"), "a sum of disjunctive action landmarks", admissible=True
    ),
    "scp": Estimate(
        lazily("heuristics.patterns.growth:saturated_patterns"),
        "pattern databases that share out the costs",
        admissible=True,
    ),
}

YES, NO = "yes", "no"
FINITE = "on a finite task"
IF_ADMISSIBLE = "if admissible"
IF_UNIFORM = "if costs are equal"

# Sets of the options that only some strategies take.
OPEN_LIST = ("open_list",)
LENGTHS = (*OPEN_LIST, "length", "max_length")
BOUNDS = (*LENGTHS, "max_cost")
TOP = (*BOUNDS, "top")
ALL = (*LENGTHS, "all", "count")


class Strategy(Value):
    """`start` is called with the `Run`, and yields plans."""

    start: Callable[[Run], Steps]
    summary: str = ""
    complete: str = YES
    optimal: str = NO
    heuristic: str | None = None  # The default, for one that takes `--heuristic`.
    takes: tuple[str, ...] = ()
    keeps_all_plans: bool = True  # It sees every action, whether or not that helps the goal.
    observable: bool = True
    is_portfolio: bool = False


def _row(place: str, summary: str = "", **guarantees: Any) -> Strategy:
    return Strategy(lazily(f"solving.strategies.{place}"), summary, **guarantees)


def _portfolio(place: str, **guarantees: Any) -> Strategy:
    start = lazily(f"solving.portfolios.{place}")
    return Strategy(
        start, keeps_all_plans=False, is_portfolio=True, takes=("max_cost",), **guarantees
    )


STRATEGIES = {
    "bfs": _row("textbook:breadth_first", "breadth-first", optimal=IF_UNIFORM, takes=LENGTHS),
    "dfs": _row("depth_first:plain", "depth-first, checking its path", complete=FINITE, takes=ALL),
    "dfs-graph": _row(
        "depth_first:on_graph",
        "depth-first, checking all visited states",
        complete=FINITE,
        takes=(*OPEN_LIST, "max_length"),
    ),
    "iddfs": _row("depth_first:deepening", "iterative deepening", optimal=IF_UNIFORM, takes=ALL),
    "ucs": _row("textbook:best_first", "uniform-cost", optimal=YES, takes=TOP),
    "greedy": _row(
        "textbook:greedy", "greedy best-first", complete=FINITE, heuristic="ff", takes=LENGTHS
    ),
    "greedy-preferred": _row(
        "textbook:greedy_preferred",
        "greedy, with preferred operators",
        complete=FINITE,
        heuristic="ff",
        takes=OPEN_LIST,
    ),
    "astar": _row("textbook:astar", "A*", optimal=IF_ADMISSIBLE, heuristic="lmcut", takes=TOP),
    "wastar": _row(
        "textbook:weighted_astar", "weighted A*", heuristic="ff", takes=(*BOUNDS, "weight")
    ),
    "idastar": _row(
        "depth_first:idastar",
        "iterative-deepening A*",
        optimal=IF_ADMISSIBLE,
        heuristic="lmcut",
        takes=(*ALL, "top"),
    ),
    "hill-climbing": _row(
        "textbook:hill_climbing",
        "to the best successor, if better",
        complete=NO,
        heuristic="ff",
        takes=OPEN_LIST,
    ),
    "ehc": _row(
        "textbook:enforced_hill_climbing",
        "enforced hill climbing",
        complete=NO,
        heuristic="ff",
        takes=OPEN_LIST,
    ),
    "backward": _row(
        "backward:backward",
        "uniform-cost, regressing the goal",
        optimal=YES,
        keeps_all_plans=False,
        takes=OPEN_LIST,
    ),
    "subgoals": _row(
        "subgoals:in_stages",
        "the goals in stages",
        complete=FINITE,
        heuristic="ff",
        takes=(*OPEN_LIST, "stages"),
    ),
    "lazy-greedy": _row(
        "lazy:lazy_greedy",
        "greedy, deferred, preferred operators",
        complete=FINITE,
        heuristic="ff",
        keeps_all_plans=False,
    ),
    "lama": _row(
        "lazy:lama", "deferred, on FF and landmarks", complete=FINITE, keeps_all_plans=False
    ),
    "yahsp": _row(
        "lazy:yahsp", "greedy, with relaxed-plan lookahead", complete=FINITE, keeps_all_plans=False
    ),
    "bfws": _row("width:bfws", "best-first width search", complete=FINITE, keeps_all_plans=False),
    "beam": _row(
        "jobs:beam",
        "beam search over jobs, nearest first",
        complete=NO,
        keeps_all_plans=False,
        observable=False,
    ),
    "symbolic": _row(
        "symbolic:symbolic",
        "bidirectional uniform-cost, on decision diagrams",
        optimal=YES,
        keeps_all_plans=False,
        observable=False,
    ),
}
DEFAULT = _portfolio("default:good_plan")
OPTIMAL = _portfolio("optimal:cheapest_plan", optimal=YES)
ANYTIME = _portfolio("anytime:better_plans", observable=False)
ENUMERATION = _row("depth_first:enumerate_plans", optimal=YES, takes=(*ALL, "top"))
BOUNDED = _row("bounded:bounded_plan", optimal=YES, takes=LENGTHS)

# What the solver and the portfolios need only on some tasks. Most are functions of a `Run`.
PARTS = {
    "agenda": lazily("lifted.agenda:AgendaSearch"),
    "all wishes": lazily("solving.strategies.wishes:plan_for_all_wishes"),
    "annealing": lazily("solving.strategies.jobs:annealing"),
    "backchainer": lazily("lifted.backchaining:Backchainer"),
    "beam": lazily("solving.strategies.jobs:beam_steps"),
    "bounded search": lazily("solving.strategies.bounded:bounded_search"),
    "brief improvement": lazily("solving.portfolios.improvement:improve_briefly"),
    "constraints": lazily("transforms.constraints:compile_constraints"),
    "counting proof": lazily("solving.strategies.counts:counting_proof"),
    "counts": lazily("solving.strategies.counts:counted_plans"),
    "custom heuristic": lazily("solving.custom_heuristic:custom_heuristic"),
    "dead ends": lazily("solving.strategies.invariants:dead_end_steps"),
    "endless loop": lazily("search.graphs.endless:gainful_loop"),
    "exact A* on patterns": lazily("solving.strategies.pruned:exact_patterns"),
    "exact A* with": lazily("solving.strategies.exact:better_plans"),
    "exact A*": lazily("solving.strategies.exact:prove_best"),
    "exhaustion": lazily("solving.strategies.exhaustion:exhaustion"),
    "finite slots": lazily("transforms.finite_slots:with_finite_slots"),
    "flips": lazily("solving.strategies.sequencing:flipping_plans"),
    "fresh": lazily("solving.strategies.fresh:fresh_steps"),
    "fresh budget": lazily("solving.strategies.fresh:fresh_budget"),
    "fresh search": lazily("solving.strategies.fresh:fresh_search"),
    "fresh on landmarks": lazily("solving.strategies.fresh:fresh_on_landmarks"),
    "graph plans": lazily("solving.strategies.exact:cheapest_plans"),
    "greedy on patterns": lazily("solving.strategies.pruned:greedy_on_patterns"),
    "h2 restart": lazily("solving.strategies.pruned:restart_if_pruned"),
    "hoisting": lazily("improving.hoisting:Hoisting"),
    "improvement": lazily("solving.portfolios.improvement:improve"),
    "invariants": lazily("solving.strategies.invariants:invariant_steps"),
    "lama": lazily("solving.strategies.lazy:lama_steps"),
    "least step": lazily("lifted.estimates:LeastStep"),
    "lifted ff": lazily("lifted.relaxed_plans:LiftedFF"),
    "lifted goal count": lazily("lifted.estimates:LiftedGoalCount"),
    "lifted novelty": lazily("lifted.estimates:NovelGoalCount"),
    "lifted": lazily("solving.strategies.lifted:LiftedSearches"),
    "loop cutter": lazily("improving.action_elimination:loop_cutter"),
    "numeric patterns": lazily("solving.strategies.pruned:numeric_patterns"),
    "orbits": lazily("search.pruning.orbits:Orbits"),
    "plans within cost": lazily("solving.portfolios.anytime:plans_within_cost"),
    "polish": lazily("solving.subtasks:polish"),
    "pruned A*": lazily("solving.strategies.pruned:pruned_proof"),
    "quick proof": lazily("solving.strategies.pruned:try_patterns"),
    "race": lazily("solving.portfolios.racing:Race"),
    "repair": lazily("solving.replanning:repair"),
    "replan": lazily("solving.replanning:replan"),
    "restarts": lazily("solving.strategies.lazy:restarts"),
    "sliced": lazily("runtime.sliced:Sliced"),
    "subset plans": lazily("solving.subtasks:subset_plans"),
    "supply": lazily("solving.strategies.exhaustion:within_supply"),
    "symbolic reachability": lazily("solving.strategies.symbolic:reachability_steps"),
    "symbolic": lazily("solving.strategies.symbolic:symbolic_steps"),
    "tracer": lazily("solving.tracing:Tracer"),
    "undominated": lazily("solving.strategies.resources:undominated_steps"),
    "width": lazily("solving.strategies.width:width_steps"),
    "wishes": lazily("solving.strategies.wishes:wishful_plans"),
    "with stages": lazily("transforms.stages:with_stages"),
    "yahsp": lazily("solving.strategies.lazy:yahsp_steps"),
}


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
        needs_costs = options.optimal or options.max_cost is not None
        return STRATEGIES["astar" if needs_costs else "greedy"]
    return OPTIMAL if options.optimal else DEFAULT


def chosen_heuristic(run: Run) -> Heuristic:
    """The one that the options name, or else the strategy's default."""
    name = run.options.heuristic or strategy_for(run.options).heuristic
    if isinstance(name, str) and name in HEURISTICS:
        return HEURISTICS[name].build(run.workspace, run.meter)
    heuristic: Heuristic = PARTS["custom heuristic"](run, name)
    return heuristic
