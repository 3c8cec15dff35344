"""One plan of a given length, or of at most so many steps."""

from planner.containers.meter import Meter
from planner.heuristics.heuristic import REAL_COSTS, UNIT_COSTS, Heuristic
from planner.search.bounded import BoundedSearch, StepCosts
from planner.search.search import ANY_LENGTH
from planner.solving.options import Options
from planner.solving.run import Run, Steps
from planner.solving.tables import HEURISTICS, PARTS


def lengths(options: Options) -> tuple[int, int]:
    """The fewest and the most steps that a plan may have."""
    if options.length is not None:
        return options.length, options.length
    return 0, ANY_LENGTH if options.max_length is None else options.max_length


def step_costs(run: Run, heuristic: Heuristic | None, *, unit_costs: bool = False) -> StepCosts:
    # A user's estimate may know that a step costs more than its operator does at the least.
    sees_more = run.options.has_custom_heuristic and not run.scale.exact
    if heuristic is None or not heuristic.admissible or sees_more or not run.options.bounded:
        return StepCosts()
    costs = [1] if unit_costs else run.task.operators.costs.tolist()
    return StepCosts(min(costs, default=0), max([1, *costs]))


def bounded_search(
    run: Run,
    heuristic: Heuristic | None,
    *,
    cost_weight: int = 1,
    estimate_weight: int = 1,
    unit_costs: bool = False,
) -> BoundedSearch:
    return BoundedSearch(
        run.problem,
        run.meter,
        heuristic,
        lengths=lengths(run.options),
        step_costs=step_costs(run, heuristic, unit_costs=unit_costs),
        cost_weight=cost_weight,
        estimate_weight=estimate_weight,
        unit_costs=unit_costs,
    )


def bounded_plan(run: Run) -> Steps:
    """A* on steps, or if the cheapest plan is wanted, on costs."""
    options = run.options
    unit_costs = not (options.optimal or run.scale.uniform)
    costs = UNIT_COSTS if unit_costs else REAL_COSTS
    heuristic = HEURISTICS["lmcut"].build(run.workspace, run.meter, costs)
    if options.optimal and not run.scale.exact:
        yield from PARTS["graph plans"](run, heuristic)
        return
    steps = run.follow(bounded_search(run, heuristic, unit_costs=unit_costs))
    if options.optimal or options.length is not None:
        yield from steps
    else:
        yield from with_scout(run, steps, longest=lengths(options)[1])


def with_scout(run: Run, steps: Steps, *, longest: int = -1) -> Steps:
    """Gives half of the work to a search for any plan, until either has one.

    The scout visits no state twice, so it is much the sooner to prove that there is no plan. Its
    own plan is the answer if it has at most `longest` steps.
    """
    meter, scout = Meter(run.monitor.tick), None
    is_scouting = not run.options.observed
    for plan in steps:
        yield plan
        is_scouting = is_scouting and plan is None
        if is_scouting and meter.work < run.meter.work:
            scout = scout or PARTS["lama"](run.replace(meter=meter))
            for other in scout:
                if other is not None and len(other) <= longest:
                    yield other
                    return
                if meter.work >= run.meter.work:
                    break
