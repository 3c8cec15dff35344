"""Which missing facts an author probably meant to write, and what :init has in their place.

Doubt is a rough score, from 0 for an all but certain slip. It only chooses among true reasons.
"""

from collections.abc import Iterable

from planner.explaining.claims import Claim, NearMiss, Unmentioned
from planner.explaining.reach import Reach
from planner.model.syntax import formulas_read, symbols_in
from planner.model.task import Ground

OFF_THE_LINE = 5.5  # That of a fact which would make a fork or a circle of a number line.
FAR_FETCHED = 9  # The doubt of a reason that is given only for want of any other.


class InitialFacts:
    """The facts and function terms of :init, arranged for finding those like a missing one."""

    def __init__(self, reach: Reach) -> None:
        self.reach, self.task = reach, reach.task
        self.facts = reach.init.union(self.task.values)
        # With its length, since a function may share its name with a predicate.
        self.by_symbol: dict[tuple[str, int], list[Ground]] = {}
        self.by_objects: dict[Ground, list[Ground]] = {}
        # In a domain without types, static predicates of one argument stand in for them.
        self.kinds = {name: set(types) for name, types in self.task.objects.items()}
        for fact in (*self.task.init, *self.task.values):
            reach.budget.step(3)
            self.by_symbol.setdefault((fact[0], len(fact)), []).append(fact)
            self.by_objects.setdefault(fact[1:], []).append(fact)
            if len(fact) == 2 and fact in reach.init and self.reach.is_static(fact[0]):
                self.kinds[fact[1]].add(fact[0])
        self.read = {name for formula in formulas_read(self.task) for name in symbols_in(formula)}

    def judge(self, missing: Ground) -> tuple[float, Claim | None]:
        """The doubt that this fact was meant to be in :init, and the evidence that it was."""
        siblings = self.by_symbol.get((missing[0], len(missing)), [])
        self.reach.budget.step(10 + len(siblings) * len(missing) // 2)
        if self.reach.is_static(missing[0]) and _breaks_line(missing, siblings):
            doubt, evidence = self._swapped(missing, siblings) or (OFF_THE_LINE, None)
            return max(doubt, OFF_THE_LINE), evidence
        if swapped := self._swapped(missing, siblings):
            return swapped
        if similar := self._similar(missing, siblings):
            return 1, similar
        if not siblings:
            pattern = (missing[0], *"_" * (len(missing) - 1))
            doubt = 2.5 + len(missing) / 2 if missing[0] in self.reach.added else 2
            return doubt, Unmentioned(pattern) if missing[1:] else None
        if len(missing) == 2:
            return self._judge_property(missing, siblings)
        return self._judge_relation(missing, siblings)

    def resembling(self, missing: Ground) -> Claim | None:
        siblings = self.by_symbol.get((missing[0], len(missing)), [])
        swapped = self._swapped(missing, siblings)
        return swapped[1] if swapped else self._similar(missing, siblings)

    def _near(self, found: Ground, remark: str) -> NearMiss:
        return NearMiss(found, remark, self.task.places.get(("init", *found)))

    def _swapped(self, missing: Ground, siblings: list[Ground]) -> tuple[float, Claim] | None:
        for i in range(1, len(missing)):
            for j in range(i + 1, len(missing)):
                found = _exchanged(missing, i, j)
                if found not in self.facts:
                    continue
                if self.kinds[missing[i]] != self.kinds[missing[j]]:
                    if all(
                        self.kinds[s[i]] != self.kinds[found[i]] for s in siblings if s != found
                    ):
                        return 0, self._near(found, ", with the arguments swapped")
                if missing[0] not in self.reach.added:
                    mutual = sum(_exchanged(fact, i, j) in self.facts for fact in siblings)
                    if 2 * mutual >= len(siblings):
                        return 0, self._near(found, ", which goes the other way only")
                    doubt = 2.8 if len(missing) == 3 else 5  # A third argument may tell the way.
                    return doubt, self._near(found, ", with the arguments the other way round")
        return None

    def _similar(self, missing: Ground, siblings: list[Ground]) -> Claim | None:
        for fact in self.by_objects.get(missing[1:], ()):
            # A predicate that is never read was probably written for one that is.
            unread = fact[0] not in self.read and (len(fact) > 2 or not siblings)
            if (unread or not siblings) and self._alike(missing[0], fact[0]):
                return self._near(fact, f": did you mean {missing[0]}?")
            if unread and fact[1:] and fact in self.reach.init and self.reach.is_static(fact[0]):
                return self._near(fact, f", but nothing reads {fact[0]}")
        for at in range(1, len(missing)):
            if all(fact[at] != missing[at] for fact in siblings):
                for fact in _differing_at(missing, at, siblings):
                    if self._alike(missing[at], fact[at]):
                        return self._near(fact, f": are {fact[at]} and {missing[at]} the same?")
        return None

    def _alike(self, name: str, other: str) -> bool:
        """Whether one may be a misspelling of the other, and not the next of a series."""
        stems = [_stem(name), _stem(other)]
        plain = [text.replace("-", "").replace("_", "") for text in (name, other)]
        if plain[0] == plain[1]:
            return True
        if min(map(len, stems)) < 4 or stems[0][:-1] == stems[1][:-1] or stems[0][0] != stems[1][0]:
            return False
        if [c for c in name if c.isdigit()] != [c for c in other if c.isdigit()]:
            return False
        from planner.model.spelling import one_slip_apart  # It loads difflib.

        return one_slip_apart(name, other)

    def _judge_property(
        self, missing: Ground, siblings: list[Ground]
    ) -> tuple[float, Claim | None]:
        predicate, name = missing
        if not self.reach.is_static(predicate):
            return 3, None
        if all(not self.kinds[name] <= self.kinds[fact[1]] for fact in siblings):
            return FAR_FETCHED, None
        only = self._near(siblings[0], f", its only fact of {predicate}")
        namesake = any(_stem(fact[1]) == _stem(name) for fact in siblings)
        self.reach.budget.step(len(self.kinds) // 4)
        odd_one_out = list(self.kinds.values()).count(self.kinds[name]) == 1
        return 4 - namesake - odd_one_out, only if len(siblings) == 1 else None

    def _judge_relation(
        self, missing: Ground, siblings: list[Ground]
    ) -> tuple[float, Claim | None]:
        doubt, evidence, rival = 4.5, None, None
        oddity = 3 if len(set(missing)) < len(missing) else 0
        for at in range(1, len(missing)):
            listed = {fact[at] for fact in siblings}
            if missing[at] in listed:
                mixed = any(self.kinds[name] != self.kinds[missing[1]] for name in missing[2:])
                if mixed and len(listed) == len(siblings):  # It would be the only one with two.
                    oddity += min(3, len(siblings))
                    rival = next(fact for fact in siblings if fact[at] == missing[at])
                continue
            # The share of objects of its kind that have such a fact.
            self.reach.budget.step(len(self.kinds) // 4)
            peers = [name for name, kind in self.kinds.items() if kind == self.kinds[missing[at]]]
            share = len(listed.intersection(peers)) / (len(peers) - 1) if peers[1:] else 0.7
            if 4.5 - 2.5 * share < doubt:
                pattern = (missing[0], *"_" * (at - 1), missing[at], *"_" * (len(missing) - at - 1))
                doubt, evidence = 4.5 - 2.5 * share, Unmentioned(pattern) if share > 0.6 else None
        if missing[0] in self.reach.added:
            doubt = max(doubt, 3.6)  # The object may well be described by another predicate.
        return doubt + oddity, self._near(rival, " instead") if rival else evidence


def _breaks_line(missing: Ground, siblings: list[Ground]) -> bool:
    """Whether the facts put objects in a row, as `next` does, which the missing one spoils."""
    if len(missing) != 3 or len(siblings) < 2:
        return False
    following = {first: second for _, first, second in siblings}
    seconds = set(following.values())
    starts = following.keys() - seconds
    if len(seconds) < len(siblings) or len(starts) != 1:
        return False
    line = [*starts]
    while line[-1] in following:
        line.append(following[line[-1]])
    return len(line) > len(siblings) and {*missing[1:]} <= {*line}


def _stem(name: str) -> str:
    return name.rstrip("0123456789-_")


def _exchanged(fact: Ground, i: int, j: int) -> Ground:
    return (*fact[:i], fact[j], *fact[i + 1 : j], fact[i], *fact[j + 1 :])


def _differing_at(missing: Ground, at: int, facts: Iterable[Ground]) -> list[Ground]:
    return [f for f in facts if f[:at] == missing[:at] and f[at + 1 :] == missing[at + 1 :]]
