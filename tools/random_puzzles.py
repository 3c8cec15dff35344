"""Seeded puzzles that keep a parity, a remainder, a sum or a supply, unless an action strays.

    python -m tools.random_puzzles SEED

The goal is a random state, or a part of one, so it may well be out of reach.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from itertools import combinations
from random import Random

# Predicates, functions, actions as preconditions and effects, the start, and the goals.
Puzzle = tuple[list[str], list[str], list[tuple[str, str]], list[str], list[str]]
STRAY = 0.3  # The share of puzzles with an action that is out of line.


def _not(fact: str) -> str:
    return f"(not {fact})"


def _move(old: str, new: str) -> str:
    return f"{_not(old)} {new}"


def _tiles(random: Random) -> Puzzle:
    """Thing 0 is the gap. Moves may be conditional effects, of an action per pair of cells."""
    cells = range(random.choice([4, 4, 5]))
    at = [[f"(t{thing}c{cell})" for cell in cells] for thing in cells]
    links = [(0, 1), (1, 2), (2, 3), (3, 0), *[(3, 4)] * (4 in cells)]
    links += [(0, 2)] * (random.random() < STRAY)
    actions, is_conditional = [], random.random() < 0.3
    for a, b in links + [link[::-1] for link in links]:
        slides = [(at[t][a], _move(at[t][a], at[t][b])) for t in cells[1:]]
        gap = _move(at[0][b], at[0][a])
        if is_conditional:
            actions.append((at[0][b], gap + "".join(f" (when {c} (and {e}))" for c, e in slides)))
        else:
            actions += [(f"{at[0][b]} {need}", f"{gap} {effect}") for need, effect in slides]
    start, goal = ([at[t][c] for t, c in enumerate(random.sample(cells, len(cells)))] for _ in "sg")
    return [fact for row in at for fact in row], [], actions, start, goal


def _dials(random: Random) -> Puzzle:
    """Each action turns a few dials one notch on."""
    notches, count = random.choice([(2, 6), (2, 7), (3, 4), (4, 3), (5, 3)])
    shows = [[f"(d{dial}n{notch})" for notch in range(notches)] for dial in range(count)]
    actions = []
    for _ in range(random.randint(2, count)):
        turns = [
            f"(when {dial[n - 1]} (and {_move(dial[n - 1], dial[n])}))"
            for dial in random.sample(shows, random.randint(1, 3))
            for n in range(notches)
        ]
        actions.append(("", " ".join(turns[random.random() < STRAY / 3 :])))
    start, goal = ([random.choice(dial) for dial in shows] for _ in "sg")
    return [fact for dial in shows for fact in dial], [], actions, start, goal


def _pegs(random: Random) -> Puzzle:
    """Actions take some pegs away and put others down, and need not ask for free holes."""
    pegs, actions = [f"(p{n})" for n in range(7)], []
    for _ in range(random.randint(5, 12)):
        taken = random.randint(1, 2)
        chosen = random.sample(pegs, taken + random.choice([1, 1, 1, taken, 2]))
        free = [_not(peg) for peg in chosen[taken:] if random.random() > STRAY / 2]
        effects = [*map(_not, chosen[:taken]), *chosen[taken:]]
        actions.append((" ".join(chosen[:taken] + free), " ".join(effects)))
    goal = [random.choice([peg, _not(peg), _not(peg)]) for peg in pegs]
    return pegs, [], actions, random.sample(pegs, random.randint(2, 4)), goal


def _jugs(random: Random) -> Puzzle:
    unit = random.choice([1, 2, 2, 3, 0.5])
    sizes = {
        f"(j{n})": unit * random.randint(2, 5) + (random.random() < STRAY / 3) for n in range(3)
    }
    actions = []
    for one, other in [pair[::step] for pair in combinations(sizes, 2) for step in (1, -1)]:
        poured = f"(min {one} (- {sizes[other]} {other}))"
        both = f"(+ {one} {other})"
        if random.random() < 0.3:
            actions.append(("", f"(decrease {one} {poured}) (increase {other} {poured})"))
        else:
            actions.append(
                (f"(<= {both} {sizes[other]})", f"(increase {other} {one}) (assign {one} 0)")
            )
            rest = f"(assign {one} (- {both} {sizes[other]})) (assign {other} {sizes[other]})"
            actions.append((f"(> {both} {sizes[other]})", rest))
    actions += [("", f"(assign {jug} 0)") for jug in sizes if random.random() < 0.2]
    start = [f"(= {jug} {random.choice([0, size, size])})" for jug, size in sizes.items()]
    goal = [f"({random.choice(['=', '=', '>='])} {j} {random.randint(0, 6)})" for j in sizes]
    return [], list(sizes), actions, start, goal[: random.randint(1, 2)]


def _trades(random: Random) -> Puzzle:
    """Counters change by constant steps, some of them only while a switch is on."""
    counters, actions = (
        ["(x)", "(y)", "(z)"],
        [("", "(when (on) (not (on))) (when (not (on)) (on))")],
    )
    for _ in range(random.randint(2, 4)):
        steps = random.sample(random.choice([(-1, -1, 2), (-2, 0, 2), (-1, 0, 1), (-3, 1, 0)]), 3)
        changes = [(counter, step) for counter, step in zip(counters, steps, strict=True) if step]
        needs = [f"(>= {counter} {-step})" for counter, step in changes if step < 0]
        effects = " ".join(f"(increase {counter} {step})" for counter, step in changes)
        extra = f"(when (and (on) (> (x) 2)) (decrease (x) {random.randint(1, 2)}))"
        actions.append((" ".join(needs), effects + extra * (random.random() < STRAY / 2)))
    start = [f"(= {counter} {random.randint(0, 4)})" for counter in counters]
    tests = [
        f"({random.choice(['=', '=', '>=', '<'])} {c} {random.randint(0, 5)})" for c in counters
    ]
    goal = random.choice(
        [tests, tests, [f"(or (and {tests[0]} {tests[1]}) (and {tests[2]} (on)))"]]
    )
    return ["(on)"], counters, actions, start, goal


def _deliveries(random: Random) -> Puzzle:
    """A van has fuel, as levels or as a number, and with a number, a limit to its load."""
    places, parcels, fuel = range(4), range(2), random.randint(4, 9)
    is_numeric, actions = random.random() < 0.4, []
    levels = [] if is_numeric else [f"(fuel{n})" for n in range(fuel + 1)]
    for pair in random.sample(list(combinations(places, 2)), 4):
        use = random.randint(1, 3)
        burns = [(levels[n], _move(levels[n], levels[n - use])) for n in range(use, len(levels))]
        for a, b in (pair, pair[::-1]):
            for need, burn in burns or [(f"(>= (fuel) {use})", f"(decrease (fuel) {use})")]:
                actions.append((f"(van{a}) {need}", f"{_move(f'(van{a})', f'(van{b})')} {burn}"))
    if random.random() < STRAY / 2:
        actions.append(
            ("(van1)", "(assign (fuel) 3)") if is_numeric else (levels[0], _move(*levels[:2]))
        )
    for parcel in parcels:
        weight, inside = random.randint(1, 6), f"(in{parcel})"
        fits = f"(<= (+ (load) {weight}) 5)" * is_numeric
        more, less = (f"({verb} (load) {weight})" * is_numeric for verb in ("increase", "decrease"))
        for place in places:
            lies = f"(p{parcel}at{place})"
            actions.append((f"(van{place}) {lies} {fits}", f"{_move(lies, inside)} {more}"))
            actions.append((f"(van{place}) {inside}", f"{_move(inside, lies)} {less}"))
    facts = [f"(p{parcel}at{place})" for parcel in parcels for place in places]
    facts += [*[f"(van{place})" for place in places], "(in0)", "(in1)", *levels]
    start, goal = ([f"(p{parcel}at{random.choice(places)})" for parcel in parcels] for _ in "sg")
    start += ["(van0)", *(levels[-1:] or [f"(= (fuel) {fuel}) (= (load) 0)"])]
    return facts, ["(fuel)", "(load)"] * is_numeric, actions, start, goal


KINDS: list[Callable[[Random], Puzzle]] = [_tiles, _dials, _pegs, _jugs, _trades, _deliveries]


def puzzle_task(seed: int) -> tuple[str, str]:
    """The texts of the domain and the problem. The kinds take turns from seed to seed."""
    random = Random(seed)
    facts, functions, actions, start, goals = KINDS[seed % len(KINDS)](random)
    if len(goals) > 2 and random.random() < 0.4:
        goals = random.sample(goals, len(goals) - random.randint(1, 2))
    if random.random() < 0.1:
        actions.append((" ".join(goals), "(done)"))
        goals = ["(done)"]
    schemas = [
        f"  (:action a{number} :precondition (and {needs}) :effect (and {effects}))"
        for number, (needs, effects) in enumerate(actions)
    ]
    symbols = f"(:predicates (done) {' '.join(facts)}) (:functions {' '.join(functions)})"
    return (
        "\n".join([f"(define (domain puzzle) {symbols}", *schemas, ")"]),
        f"(define (problem p) (:domain puzzle) (:init {' '.join(start)})\n"
        f"  (:goal (and {' '.join(goals)})))",
    )


if __name__ == "__main__":
    print(*puzzle_task(int(sys.argv[1])), sep="\n")
