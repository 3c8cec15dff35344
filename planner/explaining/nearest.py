"""The state that has the most goals, and what stands between it and the rest."""

from collections.abc import Iterator, Sequence

from planner.explaining.budget import Budget
from planner.explaining.claims import (
    Blocked,
    Claim,
    Nearest,
    Undoes,
    ValueThere,
    WouldUndo,
    forbidden_together,
)
from planner.explaining.conditions import unsigned
from planner.explaining.reach import Reach, Surveyed
from planner.explaining.ways import Way, Ways
from planner.model.formulas import And, Atom, Condition, FunctionTerm, Not
from planner.model.syntax import function_terms, matched, substituted, variables_in
from planner.model.task import Ground, Task
from planner.situations.arithmetic import ground_term
from planner.situations.interpreter import Interpreter
from planner.situations.world import Binding

MOST_LINKS = 3
MOST_GOALS = 2  # So many missed goals get a reason. More would make the answer long.


def nearest_state(reach: Surveyed, goals: list[Condition]) -> Nearest:
    where = [reach.where(goal, {}) for goal in goals]
    # Each state's count of goals, in binary: `digits[i]` has the states in which bit `i` is set.
    digits = [0] * len(goals).bit_length()
    for carry in where:
        for i, digit in enumerate(digits):
            digits[i], carry = digit ^ carry, digit & carry
    best = reach.everywhere
    for digit in reversed(digits):
        best = best & digit or best
    # Where a goal had to be given up, there is more to learn than where it was never left.
    best = next((best & ~states for states in where if states & 1 and best & ~states), best)
    first = best & -best
    held = [goal for goal, states in zip(goals, where, strict=True) if states & first]
    missed = [goal for goal, states in zip(goals, where, strict=True) if not states & first]
    return Nearest(reach.path(first), tuple(held), tuple(missed), reach.complete)


def restarted(
    task: Task, path: tuple[Ground, ...], budget: Budget
) -> tuple[Task, dict[Condition, Ground]]:
    """The task that starts where the path ends, and the step that undid each literal on it."""
    interpreter = Interpreter(task, budget.tick)
    world = interpreter.world()
    undone: dict[Condition, Ground] = {}
    for index, action in enumerate(path):
        budget.step(50)
        flipped, numbers = interpreter.changes(world, action, index)
        for fact in flipped:
            atom = Atom(fact[0], fact[1:])
            undone[atom if fact in world[fact[0]] else Not(atom)] = action
        world.change(flipped, numbers)
    static = [fact for fact in task.init if fact[0] not in world.fluents]
    fluents = sorted(fact for facts in world.fluents.values() for fact in facts)
    return task.replace(init=(*static, *fluents), values={**task.values, **world.numbers}), undone


class Start(Reach):
    """The initial state alone."""

    def __init__(self, task: Task, budget: Budget) -> None:
        super().__init__(task, budget)
        self.interpreter = Interpreter(task, budget.tick)
        self.world = self.interpreter.world()

    def where(self, condition: Condition, binding: Binding) -> int:
        self.budget.step(15)
        return self.interpreter.holds_in(self.world, condition, binding)


def blockers(
    task: Task, held: Sequence[Condition], missed: Sequence[Condition], budget: Budget
) -> Iterator[Claim]:
    """For the task that starts in the nearest state: why one more step does not help."""
    start = Start(task, budget)
    ways, interpreter = Ways(start), start.interpreter
    for goal in missed[:MOST_GOALS]:
        way = _nearest_way(ways, goal, ())
        action = way.action if way else None
        if way and action and way.lacks:
            bans = map(forbidden_together, way.lacks)
            ban = next((parts for parts in bans if parts and start.where(And(parts), {})), ())
            yield Blocked(goal, action, way.lacks, ban)
            yield from () if ban else _way_to_a_loss(ways, [goal, way.lacks[0]], held)
        elif action and interpreter.poss_in(start.world, action):
            after = interpreter.world(interpreter.do(interpreter.initial, action))
            lost = [one for one in held if not interpreter.holds_in(after, one, {})]
            if lost and interpreter.holds_in(after, goal, {}):
                yield Undoes(goal, action, tuple(lost))
        for term in _ground_terms(And(way.lacks) if way else goal):
            yield ValueThere(term, task.values.get(ground_term(term, {})))


def _nearest_way(ways: Ways, wanted: Condition, passed: Sequence[Condition]) -> Way | None:
    """Of those that need nothing that has been `passed` on the way back from the goal."""
    options = [way for way in ways.to(wanted) if way.action and not {*passed} & {*way.lacks}]
    return min(options, key=lambda way: sum(map(ways.instances.weight, way.lacks)), default=None)


def _way_to_a_loss(ways: Ways, passed: list[Condition], held: Sequence[Condition]) -> list[Claim]:
    """Follows a lack, which is the last of `passed`, back to an action that gives up a goal."""
    links: list[Claim] = []
    while len(links) < MOST_LINKS and isinstance(unsigned(passed[-1]), Atom):
        way = _nearest_way(ways, passed[-1], passed)
        if way is None or way.action is None:
            break
        lost = [goal for goal in way.spent if goal in held]
        if lost and not _may_add(ways.task, way.action, lost):
            return [*links, WouldUndo(passed[-1], way.action, tuple(lost))]
        if not way.lacks:
            break
        links.append(Blocked(passed[-1], way.action, way.lacks))
        passed.append(way.lacks[0])
    return []


def _may_add(task: Task, step: Ground, atoms: list[Condition]) -> bool:
    action = next(action for action in task.domain.actions if action.name == step[0])
    binding = dict(zip([one.name for one in action.parameters], step[1:], strict=True))
    adds = [substituted(atom, binding) for effect in action.effects for atom in effect.adds]
    return any(
        matched(added.arguments, atom.arguments) is not None
        for added in adds
        for atom in atoms
        if isinstance(atom, Atom) and atom.predicate == added.predicate
    )


def _ground_terms(condition: Condition) -> list[FunctionTerm]:
    return [term for term in dict.fromkeys(function_terms(condition)) if not variables_in(term)]
