"""Replays a valid plan, and notes what each step provides for which other."""

from __future__ import annotations

from itertools import islice

from planner.explaining.conditions import bindings
from planner.model import constraints as pddl3
from planner.model.findings import Link
from planner.model.formulas import ADDITIVE, Effect, Parameter
from planner.model.syntax import as_tuple, function_terms, leaves, symbols_in
from planner.model.task import Constraint, Ground, Task
from planner.situations.arithmetic import ground_term
from planner.situations.interpreter import Interpreter
from planner.situations.trajectories import Trajectory
from planner.situations.world import Binding, Tick, ground
from planner.using.orderings import ADDING, ALONE, READING, AtomHistory, Before, NumberHistory
from planner.using.supports import Reads, Supports

MOST_INSTANCES = 2000  # Of a quantified constraint, if each is to order only its own steps.


class Writes:
    def __init__(self) -> None:
        self.atoms: dict[Ground, bool] = {}
        self.numbers: dict[Ground, str] = {}  # The operator of an assignment to each.


class Linker:
    """`links` and `before` are complete once it is made."""

    def __init__(self, task: Task, steps: tuple[Ground, ...], tick: Tick | None = None) -> None:
        self.task, self.interpreter = task, Interpreter(task, tick)
        self.world = self.interpreter.world()
        self.supports, self.watched = Supports(self.interpreter, self.world), Watched(task)
        self.links: list[Link] = []
        self.before: Before = [set() for _ in range(len(steps) + 2)]
        self.atoms: dict[Ground, AtomHistory] = {}
        self.numbers: dict[Ground, NumberHistory] = {}
        self._patterns = {
            id(effect): ([*map(as_tuple, effect.deletes)], [*map(as_tuple, effect.adds)])
            for action in task.domain.actions
            for effect in action.effects
        }
        self._simple = {
            id(effect): effect.is_simple for one in task.domain.actions for effect in one.effects
        }
        trajectory = Trajectory(self.interpreter) if self.watched.constraints else None
        progress = trajectory and trajectory.start(self.world)
        for number, action in enumerate(steps, 1):
            changed = self._step(number, action)
            if trajectory and progress:
                former, progress = progress, trajectory.after_step(progress, self.world, changed)
                for constraint in trajectory.served(former, progress):
                    self.links.append(Link(number, len(steps) + 1, str(constraint)))
        self._goal(len(steps) + 1)
        self.before.pop()

    def _step(self, number: int, action: Ground) -> list[Ground]:
        schema, world = self.interpreter.actions[action[0]], self.world
        binding = dict(zip([one.name for one in schema.parameters], action[1:], strict=True))
        reads, writes = Reads(), Writes()
        self.supports.read(reads, schema.precondition, binding, True)
        for preference in schema.preferences:
            self._read_as_it_is(reads, preference.constraints[0], preference.variables, binding)
        for effect in schema.effects:
            if self._simple[id(effect)]:
                self._fire(effect, binding, reads, writes)
                continue
            for objects in bindings(self.task, effect.variables, binding):
                self.interpreter.background.work()
                fires = self.supports.holds(effect.condition, objects)
                self.supports.read(reads, effect.condition, objects, fires)
                if fires:
                    self._fire(effect, objects, reads, writes)
        self._note_reads(number, reads, writes)
        for atom, value in writes.atoms.items():
            (self.atoms.get(atom) or self._history(atom)).write(number, value, self.before)
        if self.watched.constraints:
            self.before[number].update(self.watched.follow(number, writes))
        flipped, values = self.interpreter.changes(world, action, number - 1)
        former = world.change(flipped, values)
        for term, operator in writes.numbers.items():
            history, old = self.numbers.setdefault(term, NumberHistory()), former[term]
            adds = operator in ADDITIVE and term not in reads.numbers
            history.use(number, ADDING if adds else ALONE, self.before)
            history.note(number, None if operator == "assign" else values[term] - (old or 0))
        return [*flipped, *values]

    def _fire(self, effect: Effect, binding: Binding, reads: Reads, writes: Writes) -> None:
        deletes, adds = self._patterns[id(effect)]
        for pattern in deletes:
            writes.atoms.setdefault(ground(pattern, binding), False)
        for pattern in adds:
            writes.atoms[ground(pattern, binding)] = True
        functions = self.interpreter.functions
        for assignment in effect.assignments:
            if assignment.target.function in functions:
                writes.numbers[ground_term(assignment.target, binding)] = assignment.operator
                for leaf in function_terms(assignment.value):
                    if leaf.function in functions:
                        reads.add_number(ground_term(leaf, binding))

    def _read_as_it_is(
        self, reads: Reads, wish: Constraint, variables: tuple[Parameter, ...], binding: Binding
    ) -> None:
        for objects in bindings(self.task, variables + wish.variables, binding):
            holds = self.supports.holds(wish.conditions[0], objects)
            self.supports.read(reads, wish.conditions[0], objects, holds)

    def _goal(self, number: int) -> None:
        reads = Reads()
        self.supports.read(reads, self.task.goal, {}, True)
        for constraint in constraints_of(self.task):
            if constraint.kind == pddl3.AT_END:
                self._read_as_it_is(reads, constraint, (), {})
        if metric := self.task.metric:
            self.supports.read_metric(reads, metric)
        self._note_reads(number, reads, Writes())

    def _history(self, atom: Ground) -> AtomHistory:
        history = self.atoms[atom] = AtomHistory(atom in self.world[atom[0]])
        return history

    def _note_reads(self, number: int, reads: Reads, writes: Writes) -> None:
        for atom, is_told in reads.atoms.items():
            history = self.atoms.get(atom) or self._history(atom)
            history.read(number, self.before)
            if is_told or history.provider:
                fact = f"({' '.join(atom)})" if history.value else f"(not ({' '.join(atom)}))"
                self.links.append(Link(history.provider, number, fact))
        for term, way in reads.numbers.items():
            amounts = self.numbers.get(term) or self.numbers.setdefault(term, NumberHistory())
            name = f"({' '.join(term)})"
            self.links += [Link(provider, number, name) for provider in amounts.providers(way)]
            if term not in writes.numbers:
                amounts.use(number, READING, self.before)
        for term, way in reads.gains.items():
            gainers = self.numbers[term].providers(way) if way and term in self.numbers else ()
            self.links += [Link(one, number, f"({' '.join(term)})") for one in gainers if one]


def constraints_of(task: Task) -> list[Constraint]:
    """Those of the preferences too, each with all its variables."""
    return [*task.constraints] + [
        constraint.replace(variables=preference.variables + constraint.variables)
        for preference in task.preferences
        for constraint in preference.constraints
    ]


class Watched:
    """The steps that touch what a constraint reads keep their order among themselves.

    The constraint then sees the same sequence of states but for repetitions, which it cannot tell.
    """

    def __init__(self, task: Task) -> None:
        self.constraints = [one for one in constraints_of(task) if one.kind != pddl3.AT_END]
        # By a fluent, or by its symbol alone: the instances that read it, each with its last step.
        self._readers: dict[Ground | str, list[list[int]]] = {}
        rules: dict[str, set[str]] = {}
        for axiom in task.domain.axioms:
            rules.setdefault(axiom.predicate, set()).update(symbols_in(axiom.body))
        for constraint in self.constraints:
            every = list(islice(bindings(task, constraint.variables, {}), MOST_INSTANCES + 1))
            found = [leaf for condition in constraint.conditions for leaf in leaves(condition)]
            for binding in every if len(every) <= MOST_INSTANCES else [{}]:
                keys: set[Ground | str] = set()
                for leaf, hidden in found:
                    name = ground(as_tuple(leaf), binding)
                    is_open = any(term[0] == "?" for term in name) or hidden & binding.keys()
                    keys.add(name[0] if is_open or name[0] in rules else name)
                waiting = [key for key in keys if key in rules]
                while waiting:
                    new = rules.get(str(waiting.pop()), set()) - keys
                    keys |= new
                    waiting += new
                last = [0]
                for key in keys:
                    self._readers.setdefault(key, []).append(last)

    def follow(self, step: int, writes: Writes) -> list[int]:
        """The steps that must come before this one."""
        earlier = []
        for name in (*writes.atoms, *writes.numbers):
            for last in (*self._readers.get(name, ()), *self._readers.get(name[0], ())):
                earlier.append(last[0])
                last[0] = step
        return earlier
