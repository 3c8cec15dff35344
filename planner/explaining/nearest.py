"""The state that has the most goals, and what stands between it and the rest."""

from collections.abc import Iterator, Sequence

from planner.explaining.budget import Budget
from planner.explaining.claims import Blocked, Claim, Nearest, Undoes, ValueThere
from planner.explaining.conditions import terms_of, unsigned
from planner.explaining.reach import Reach, Surveyed
from planner.explaining.ways import Ways
from planner.model.formulas import Atom, Comparison, Condition, Not
from planner.model.task import Ground, Task
from planner.situations.arithmetic import ground_term
from planner.situations.interpreter import Interpreter
from planner.situations.world import Binding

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
        options = [way for way in ways.to(goal) if way.action]
        way = min(options, key=lambda way: sum(map(ways.instances.weight, way.lacks)), default=None)
        action = way.action if way else None
        if way and action and way.lacks:
            yield Blocked(goal, action, way.lacks)
        elif action and interpreter.poss_in(start.world, action):
            after = interpreter.world(interpreter.do(interpreter.initial, action))
            lost = [one for one in held if not interpreter.holds_in(after, one, {})]
            if lost and interpreter.holds_in(after, goal, {}):
                yield Undoes(goal, action, tuple(lost))
        for part in map(unsigned, way.lacks if way else [goal]):
            for term in terms_of(part) if isinstance(part, Comparison) else ():
                yield ValueThere(term, task.values.get(ground_term(term, {})))
