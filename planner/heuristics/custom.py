"""An estimate that a Python function gives for a state in the user's own symbols."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints
from planner.ground_task.task import GroundTask
from planner.heuristics.heuristic import GroundHeuristic
from planner.model import results
from planner.model.task import Ground
from planner.spaces.describing import Describer
from planner.spaces.ground import GroundCursor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


@cython.cclass
class Custom(GroundHeuristic):
    """`function` gives an estimate in the ground task's costs, or DEAD_END.

    One state differs little from the last, so its set of atoms is patched and copied: hashing
    every atom again would take longer than most functions do.
    """

    function: Callable[[results.State], int]
    describer: Describer
    names: list[Ground | None]  # Per fact.
    facts: Ints  # Per variable, its fact in `atoms`.
    atoms: set[Ground]

    def __init__(
        self, task: GroundTask, function: Callable[[results.State], int], *, admissible: bool
    ) -> None:
        GroundHeuristic.__init__(self, task, admissible=admissible)
        self.function, self.describer = function, Describer(task)
        self.names, self.atoms = self.describer.atoms, set(self.describer.constant)
        self.facts = Ints(task.variable_count, NONE)

    @cython.nogil
    def estimate(self, state: GroundCursor) -> cython.longlong:
        state.meter.spend(3000)
        with cython.gil:
            return self.function(self._describe(state))

    @cython.cfunc
    def _describe(self, state: GroundCursor) -> results.State:
        for variable in range(self.facts.size):
            old, new = self.facts[variable], state.values[variable]
            if old != new:
                self.facts[variable] = new
                if old != NONE:
                    self.atoms.discard(self.names[old])  # type: ignore[arg-type, unused-ignore]
                name = self.names[new]
                if name is not None:
                    self.atoms.add(name)
        described: results.State = object.__new__(results.State)
        fields = described.__dict__
        fields["atoms"] = frozenset(self.atoms)
        fields["values"] = self.describer.values(state)
        return described
