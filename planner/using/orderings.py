"""Which steps of a plan must stay before which (after Kambhampati and Kedar 1994).

Each class follows one fluent along the plan, and adds to `before`, which has for each step some
that must come earlier. Step 0 is the start.
"""

from __future__ import annotations

from planner.model.formulas import Number
from planner.using.supports import EITHER, LESS, MORE

Before = list[set[int]]

MOST_ALIKE = 16  # Steps that are left in any order among themselves. More would take their square.
MOST_REDUCED = (
    30_000  # Steps. To drop the pairs that others imply takes the square of that in bits.
)
READING, ADDING, ALONE = range(3)


class AtomHistory:
    """A *run* is the steps that give the atom the same value, one after another.

    The first step of a run provides the value. It comes after the whole run before it, and the
    whole next run comes after it and after all that read the value.
    """

    __slots__ = ("earlier", "provider", "readers", "run", "value")

    def __init__(self, value: bool) -> None:
        self.value, self.provider = value, 0
        self.run: list[int] = []
        self.readers: list[int] = []
        self.earlier: list[int] = []

    def read(self, step: int, before: Before) -> None:
        before[step].add(self.provider)
        self.readers.append(step)

    def write(self, step: int, value: bool, before: Before) -> None:
        if value != self.value:
            before[step].update(self.run)
            self.earlier = self.readers or [self.provider]
            self.value, self.provider, self.run, self.readers = value, step, [], []
        before[step].update(self.earlier)
        self.run.append(step)


class NumberHistory:
    """Steps that only read it, or only add to it, may change places among themselves."""

    def __init__(self) -> None:
        self.kind, self.group, self.earlier = ALONE, list[int](), list[int]()
        # Per way, the steps that moved it so and have not been told of, and the last that did.
        self.untold: dict[int, list[int]] = {MORE: [], LESS: []}
        self.last = {MORE: 0, LESS: 0}

    def use(self, step: int, kind: int, before: Before) -> None:
        if kind == ALONE or kind != self.kind or len(self.group) == MOST_ALIKE:
            self.kind, self.earlier, self.group = kind, self.group, []
        before[step].update(self.earlier)
        self.group.append(step)

    def note(self, step: int, change: Number | None) -> None:
        """With no `change`, the step has set it whatever it was."""
        for way in (MORE, LESS):
            if change is None:
                self.untold[way].clear()
            if change is None or change * way > 0:
                self.untold[way].append(step)
                self.last[way] = step

    def providers(self, wanted: int) -> list[int]:
        found: list[int] = []
        for way in (MORE, LESS) if wanted == EITHER else (wanted,):
            found += self.untold[way]
            self.untold[way].clear()
        return sorted(set(found)) or [self.last[wanted] if wanted else max(self.last.values())]


def reduced(before: Before) -> list[tuple[int, int]]:
    """The pairs of steps, without those that follow from the others."""
    pairs, ancestors = [], [0] * len(before)
    for step, earlier in enumerate(before):
        known = 0
        for other in sorted(earlier, reverse=True):
            if 0 < other < step and not known >> other & 1:
                pairs.append((other, step))
                if len(before) <= MOST_REDUCED:
                    known |= ancestors[other] | 1 << other
        ancestors[step] = known
    return sorted(pairs)


def stages(length: int, order: list[tuple[int, int]]) -> list[list[int]]:
    """The steps, grouped by how soon each can be done. The pairs must be sorted."""
    depths = [0] * (length + 1)
    for first, second in order:
        depths[second] = max(depths[second], depths[first] + 1)
    groups: list[list[int]] = [[] for _ in range(max(depths) + bool(length))]
    for step in range(1, length + 1):
        groups[depths[step]].append(step)
    return groups
