"""How many operators a task would have, estimated before it is ground.

It counts the bindings of each action that pass the conditions that nothing can make true, as if
those were independent. What the other conditions rule out is not seen, so it is often too high.
"""

from __future__ import annotations

from planner.model.formulas import Atom, Condition, Exists, ForAll, Parameter
from planner.model.syntax import conjuncts, effects_in, subformulas
from planner.model.task import Action, Axiom, Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

MOST = 1e30


class SizeEstimate:
    def __init__(self, task: Task) -> None:
        self.task = task
        made = {atom.predicate for effect in effects_in(task.domain) for atom in effect.adds}
        made.update([axiom.predicate for axiom in task.domain.axioms])
        self.rows = dict.fromkeys(task.domain.predicates.keys() - made, 0)
        for atom in task.init:
            if atom[0] in self.rows:
                self.rows[atom[0]] += 1

    def total(self) -> float:
        """The parts of the goal count too."""
        rules: list[Action | Axiom] = [*self.task.domain.actions, *self.task.domain.axioms]
        return sum(map(self.of, rules)) + self.goal_count()

    def goal_count(self) -> float:
        goals = list(conjuncts(self.task.goal))
        return len(goals) + self._quantified([one for one in goals if not isinstance(one, Atom)])

    def of(self, rule: Action | Axiom) -> float:
        """A binding counts as often as its largest quantifier has values."""
        if isinstance(rule, Axiom):
            return self._bindings(rule.parameters, rule.body) * self._quantified([rule.body])
        repeats = self._quantified([rule.precondition, *[one.condition for one in rule.effects]])
        for effect in rule.effects:
            if effect.variables:
                repeats += self._bindings(effect.variables, effect.condition)
        return self._bindings(rule.parameters, rule.precondition) * repeats

    def _quantified(self, conditions: Iterable[Condition]) -> float:
        quantifiers = [
            part
            for condition in conditions
            for part in subformulas(condition)
            if isinstance(part, (Exists, ForAll))
        ]
        return max([self._bindings(one.variables, one.body) for one in quantifiers], default=1)

    def _bindings(self, variables: tuple[Parameter, ...], condition: Condition) -> float:
        sizes = {one.name: len(self.task.objects_of(one.types)) for one in variables}
        fixed = [
            part
            for part in (conjuncts(condition) if variables else ())
            if isinstance(part, Atom) and part.predicate in self.rows
        ]
        count, values = 1.0, dict[str, float]()  # Per variable that is bound, how many it takes.
        for atom in sorted(fixed, key=lambda atom: self.rows[atom.predicate]):
            rows, keys, most = self.rows[atom.predicate], 1.0, 1.0
            for name in sorted(sizes.keys() & atom.arguments):
                if name in values:
                    keys = min(keys * values[name], MOST)
                else:
                    most, values[name] = min(most * sizes[name], MOST), min(rows, sizes[name])
            count = min(count * min(most, max(rows / max(keys, 1), min(rows, 1))), MOST)
        for name in sorted(sizes.keys() - values.keys()):
            count = min(count * sizes[name], MOST)
        return count
