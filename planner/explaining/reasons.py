"""Why a task has no plan.

Ever stronger and dearer views of what can be reached are tried in turn: the delete relaxation,
mutex groups, a survey of the states, the limits of the numbers, and invariants. The first that
rules out the goal gives the reasons. Each claim is proved by itself, so those that were found when
the budget ends still stand.
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping, Sequence

from planner.datalog.relations import Database
from planner.explaining.arguments import arguments
from planner.explaining.bounded import Bounded
from planner.explaining.budget import Budget
from planner.explaining.causes import CauseFinder
from planner.explaining.claims import (
    Borderline,
    Claim,
    EffectRepair,
    Exclusive,
    Never,
    NoGoalState,
    NoValue,
    Repair,
    Spent,
)
from planner.explaining.conditions import opposites, requirements
from planner.explaining.constraints import Trials, blamed_constraints
from planner.explaining.near_misses import InitialFacts
from planner.explaining.nearest import blockers, nearest_state, restarted
from planner.explaining.reach import Reach, Surveyed, smallest_conflict
from planner.explaining.repairs import best_cause, scarcity
from planner.ground_task.task import GroundTask
from planner.grounding.ground import ground
from planner.grounding.reachability import explore
from planner.grounding.schemas import action_schema, axiom_schemas
from planner.model.constraints import without_preferences
from planner.model.errors import PlannerError
from planner.model.formulas import Atom, Condition
from planner.model.syntax import as_tuple
from planner.model.task import Ground, Task
from planner.proving.refuter import PAIR_KINDS, SINGLE_KINDS, Refutation, Refuter

ARGUMENT_PART = 0.15  # Of the work that is left, for each kind of invariant.
MOST_PAIRED = 100  # Facts. The pairs of more would take all of that part.


class GoalReached(Exception):
    """The task has a plan after all, so the verdict that was to be explained is wrong."""

    def __init__(self, actions: tuple[Ground, ...]) -> None:
        super().__init__(actions)
        self.actions = actions


def explain(
    task: Task,
    seconds_spent: float,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    refutation: Refutation | None = None,
) -> tuple[str, ...]:
    """At least one true sentence about a task that was proved, in this time, to have no plan.

    The limits are those of the whole run, and the `refutation` its proof, if by invariants.
    Raises `GoalReached` if it comes upon a plan.
    """
    task = without_preferences(task)
    if task.constraints:
        started, trials = time.monotonic(), Trials(seconds_spent, time_limit, memory_limit)
        if lines := blamed_constraints(task, trials):
            return tuple(lines)
        task, refutation = task.replace(constraints=()), None
        seconds_spent += time.monotonic() - started
    claims = find_claims(task, Budget(seconds_spent, time_limit, memory_limit), refutation)
    return tuple([line for claim in claims for line in str(claim).splitlines()])


def find_claims(task: Task, budget: Budget, refutation: Refutation | None = None) -> list[Claim]:
    found: dict[Claim, None] = {}
    # The run's proof is of a task that may lack some actions, so it is the second choice.
    proved = arguments(refutation, of_all_actions=False) if refutation else []
    try:
        for claim in _claims(task, budget, proved):
            found[claim] = None
    except (PlannerError, MemoryError, RecursionError):
        pass  # States that the verdict had no need of may also hold numbers that are too large.
    return list(found) or proved or [NoGoalState(task.goal)]


def _claims(task: Task, budget: Budget, proved: list[Claim]) -> Iterator[Claim]:
    goals = requirements(task, task.goal, budget.step)
    if pair := opposites(goals):
        yield Exclusive(pair)
        return
    plain = Reach(task, budget)
    if _unreachable(plain, goals):
        yield from _traced(plain, plain, goals)
        return
    explored = _explored(task, budget)
    if _unreachable(explored, goals):
        yield from _traced(plain, explored, goals)
        return
    grounded, relaxed = _grounded(task, budget)
    if _unreachable(relaxed, goals):
        yield from _traced(plain, relaxed, goals)
        return
    if conflict := _exclusive_pair(grounded, goals, budget):
        yield Exclusive(conflict)
    surveyed = _surveyed(task, budget, grounded)
    refuter = Refuter(grounded, budget.meter)
    if grounded.has_numeric_fluents:
        surveyed.bounded = bounded = Bounded(task, budget, refuter)
        if _unreachable(bounded, goals):
            yield from _traced(plain, surveyed if surveyed.complete else bounded, goals)
            return
    details = _from_survey(plain, surveyed, goals, conflict)
    if not conflict and (argument := _argument(refuter, budget) or proved):
        yield from argument
        if surveyed.complete and _has_slip(found := list(details)):
            yield from found
    elif surveyed.complete or conflict:
        found = []
        for claim in details:
            found.append(claim)
            yield claim
        yield from () if conflict or _has_slip(found) else scarcity(grounded, budget)
    else:
        yield NoGoalState(task.goal)
        yield from list(scarcity(grounded, budget)) or details


def _argument(refuter: Refuter, budget: Budget) -> list[Claim]:
    kinds = SINGLE_KINDS + PAIR_KINDS * (refuter.task.fact_count <= MOST_PAIRED)
    refutation = refuter.by_counts(kinds, budget.left * ARGUMENT_PART)
    return arguments(refutation, of_all_actions=True) if refutation else []


def _has_slip(claims: list[Claim]) -> bool:
    slips = Repair, EffectRepair, Borderline, NoValue
    return any(
        isinstance(one, slips) or (isinstance(one, Spent) and not one.restorable) for one in claims
    )


def _from_survey(
    plain: Reach, surveyed: Surveyed, goals: list[Condition], conflict: tuple[Condition, ...]
) -> Iterator[Claim]:
    if surveyed.complete and _unreachable(surveyed, goals):
        yield from _traced(plain, surveyed, goals)
        return
    if surveyed.complete and not conflict:
        conflict = tuple(smallest_conflict(surveyed, goals))
        yield Exclusive(conflict, minimal=True)
    yield from _from_nearest(plain, surveyed, goals, conflict)


def _from_nearest(
    plain: Reach, surveyed: Surveyed, goals: list[Condition], conflict: tuple[Condition, ...]
) -> Iterator[Claim]:
    budget = plain.budget
    nearest = nearest_state(surveyed, goals)
    missed = [goal for goal in conflict if goal in nearest.missed] or nearest.missed
    yield nearest
    later, undone = restarted(plain.task, nearest.path, budget)
    if nearest.path:
        grounded, reach = _grounded(later, budget)
        if surveyed.complete and not _unreachable(reach, missed):
            again = _surveyed(later, budget, grounded, nearest.path)
            reach = again if again.complete else reach
        if _unreachable(reach, missed):
            yield from _traced(plain, reach, missed, undone)
            return
    yield from blockers(later, nearest.held, missed, budget)


def _surveyed(
    task: Task, budget: Budget, grounded: GroundTask, way_here: tuple[Ground, ...] = ()
) -> Surveyed:
    surveyed = Surveyed(task, budget, grounded)
    if goal_states := surveyed.goal_states:
        raise GoalReached(way_here + surveyed.path(goal_states))
    return surveyed


def _unreachable(reach: Reach, goals: Sequence[Condition]) -> list[Condition]:
    return [goal for goal in goals if not reach.where(goal, {})]


def _traced(
    plain: Reach,
    reach: Reach,
    goals: Sequence[Condition],
    undone: Mapping[Condition, Ground] | None = None,
) -> Iterator[Claim]:
    """The goals that `reach` rules out, and the chain from the first to its cause."""
    never = _unreachable(reach, goals)
    yield Never(tuple(never), undone is None)
    causes = CauseFinder(reach, InitialFacts(plain), undone).causes(never[0])
    if causes:
        cause = best_cause(plain, causes)
        yield from cause.claims
        if cause.conflict and undone is None and isinstance(reach, Surveyed):
            yield from _from_nearest(plain, reach, list(cause.conflict), ())


def _explored(task: Task, budget: Budget) -> Reach:
    """The first phase of grounding, which is most often enough, and much the cheaper."""
    database = Database(task, budget.meter)
    domain = task.domain
    schemas = [action_schema(database, action) for action in domain.actions]
    explore(schemas + [one for axiom in domain.axioms for one in axiom_schemas(database, axiom)])
    objects, reached = list(task.objects), set()
    for name, relation in database.relations.items():
        for row in range(0 if relation.static else relation.rows.count):
            budget.step()
            reached.add((name, *[objects[number] for number in relation.row(row)]))
    return Reach(task, budget, reached)


def _grounded(task: Task, budget: Budget) -> tuple[GroundTask, Reach]:
    grounded = ground(task, budget.tick, keep_all_plans=True)
    reached = set()
    for atom in grounded.names.reachable_atoms():
        budget.step(2)
        reached.add(atom)
    return grounded, Reach(task, budget, reached, grounded.names.constant_atoms())


def _exclusive_pair(
    grounded: GroundTask, goals: list[Condition], budget: Budget
) -> tuple[Condition, ...]:
    """Two goals that are in one mutex group."""
    atoms = {as_tuple(goal): goal for goal in goals if isinstance(goal, Atom)}
    wanted = {fact: grounded.names.atom(fact) for fact in grounded.goal.tolist()}
    for group in range(len(grounded.mutex_groups)):
        facts = grounded.mutex_groups[group]
        budget.step(1 + len(facts) // 10)
        members = [atoms[atom] for atom in map(wanted.get, facts) if atom and atom in atoms]
        if len(members) > 1:
            return tuple(sorted(members, key=goals.index)[:2])
    return ()
