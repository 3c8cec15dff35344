"""Facts as diagrams over the bits of a state.

A variable's values are the leaves of a balanced binary tree, so every bit pattern means a value.
Bit `2 * i` belongs to the state before an operator and bit `2 * i + 1` to the state after it.
Derived variables have no bits: a derived fact is the set of states in which it holds (Speck,
Geißer, Mattmüller and Torralba, "Symbolic planning with axioms", 2019).
"""

from __future__ import annotations

from planner.ground_task.task import GroundTask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.search.symbolic.diagrams import Diagram, Diagrams

# A condition on derived facts may fill one part in this many of the table of nodes. Past that, one
# more operation on it could take far longer than all the work so far.
CONDITION_SHARE = 28


class Encoding:
    def __init__(self, task: GroundTask, order: list[int], diagrams: Diagrams) -> None:
        self.task, self.order, self.diagrams = task, order, diagrams
        self.variable_of = task.variable_of.tolist()
        self.rank = [len(order)] * task.variable_count
        self.before: list[Diagram] = [diagrams.false] * task.fact_count
        self.after = [diagrams.false] * task.fact_count
        self.bits: dict[int, range] = {}  # Those of the state before.
        self.unchanged: dict[int, Diagram] = {}
        manager = diagrams.manager
        for rank, variable in enumerate(order):
            facts = self.facts(variable)
            both = manager.add_vars(2 * (len(facts) - 1).bit_length())
            self.rank[variable], self.bits[variable] = rank, both[::2]
            self.before[facts.start : facts.stop] = self._codes(len(facts), both[::2])
            self.after[facts.start : facts.stop] = self._codes(len(facts), both[1::2])
            self.unchanged[variable] = diagrams.all_of(
                [manager.var(bit).equiv(manager.var(bit + 1)) for bit in both[::2]]
            )
        self._derive()

    def facts(self, variable: int) -> range:
        return range(self.task.first_fact[variable], self.task.first_fact[variable + 1])

    def holding(self, facts: list[int]) -> Diagram:
        """The states in which all these facts hold. Raises `MemoryError` if that is too large."""
        states: Diagram = self.diagrams.true
        for fact in sorted(facts, key=lambda fact: -self.rank[self.variable_of[fact]]):
            derived = self.variable_of[fact] >= self.task.basic_count
            if derived and self.diagrams.size(states) > self.diagrams.capacity // CONDITION_SHARE:
                raise MemoryError
            states &= self.before[fact]
            self.diagrams.account()
        return states

    def pick(self, states: Diagram) -> list[int]:
        """The basic facts of one of the states."""
        values = states.pick_cube()
        assert values is not None
        state = []
        for variable in range(self.task.basic_count):
            facts = self.facts(variable)
            for bit in self.bits[variable]:
                half = len(facts) // 2
                facts = facts[:half] if values[bit] and half else facts[half:]
            state.append(facts[0])
        return state

    def _codes(self, count: int, bits: range) -> list[Diagram]:
        if count == 1:
            return [self.diagrams.true]
        bit, half = self.diagrams.manager.var(bits[0]), count // 2
        self.diagrams.account(calls=count)
        return [bit & code for code in self._codes(half, bits[1:])] + [
            ~bit & code for code in self._codes(count - half, bits[1:])
        ]

    def _derive(self) -> None:
        """Takes the least fixed point of each layer of axioms in turn."""
        task, before = self.task, self.before
        bodies: dict[int, list[list[int]]] = {}
        readers: dict[int, dict[int, None]] = {}
        for axiom, head in enumerate(task.axiom_heads.tolist()):
            body = task.axiom_bodies[axiom]
            bodies.setdefault(head, []).append(body)
            for fact in body:
                readers.setdefault(fact, {})[head] = None
            self.diagrams.account()
        layers: dict[int, dict[int, None]] = {}
        for variable in range(task.basic_count, task.variable_count):
            layers.setdefault(task.layers[variable], {})[task.first_fact[variable]] = None
        for _, heads in sorted(layers.items()):
            stale = heads.copy()
            while stale:
                for head in list(stale):
                    del stale[head]
                    holds = self.diagrams.any_of([self.holding(b) for b in bodies.get(head, ())])
                    if holds != before[head]:
                        before[head] = holds
                        stale.update({h: None for h in readers.get(head, ()) if h in heads})
            for head in heads:
                before[head + 1] = ~before[head]
