"""Problems of any size for the bundled domains, built with the `pddl` package.

    python -m tools.generators blocks 30 --seed 1 > thirty.pddl
    plan domains/blocks/domain.pddl thirty.pddl

Each function returns a `pddl` Problem for the folder of `domains/` that has its name.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Sequence
from itertools import combinations, pairwise, permutations, product
from random import Random

from pddl.core import Problem
from pddl.logic import Constant, Predicate
from pddl.logic.base import And, Formula
from pddl.logic.functions import EqualTo, NumericFunction, NumericValue


def blocks(count: int, seed: int = 0) -> Problem:
    """From one random arrangement of the blocks to another."""
    _require(count >= 1, "there must be a block")
    random = Random(seed)
    names = _objects("b", count, "block")

    def towers() -> list[list[Constant]]:
        """Each from the bottom up."""
        built: list[list[Constant]] = []
        for block in random.sample(names, count):
            choice = random.randrange(len(built) + 1)
            if choice == len(built):
                built.append([])
            built[choice].append(block)
        return built

    def stacked(towers: list[list[Constant]]) -> list[Formula]:
        facts = [Predicate("on-table", tower[0]) for tower in towers]
        return facts + [Predicate("on", b, below) for t in towers for below, b in pairwise(t)]

    start = towers()
    init = [*stacked(start), *(Predicate("clear", t[-1]) for t in start), Predicate("arm-empty")]
    return _problem("blocks", [count, seed], names, init, stacked(towers()))


def puzzles(rows: int, columns: int, moves: int = 1000, seed: int = 0) -> Problem:
    """Tiles to put in order with the gap last, after a shuffle by that many random moves."""
    _require(min(rows, columns) >= 2, "the board must be at least 2 by 2")
    random, width = Random(seed), len(str(max(rows, columns)))
    cells = {
        (row, column): Constant(f"p{row:0{width}}{column:0{width}}", "cell")
        for row, column in product(range(1, rows + 1), range(1, columns + 1))
    }
    neighbours = {
        (r, c): [n for n in ((r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)) if n in cells]
        for r, c in cells
    }
    tiles = _objects("t", len(cells) - 1, "tile")
    board = dict(zip(cells, tiles, strict=False))
    goal = [Predicate("at", tile, cells[cell]) for cell, tile in board.items()]

    gap = previous = (rows, columns)
    for _ in range(moves):
        previous, gap = gap, random.choice([cell for cell in neighbours[gap] if cell != previous])
        board[previous] = board.pop(gap)
    init = [Predicate("at", tile, cells[cell]) for cell, tile in board.items()]
    init.append(Predicate("blank", cells[gap]))
    init += [Predicate("adjacent", cells[a], cells[b]) for a in cells for b in neighbours[a]]
    objects = [*tiles, *cells.values()]
    return _problem("puzzles", [rows, columns, moves, seed], objects, init, goal)


def queens(count: int) -> Problem:
    """An empty board with this many columns and rows."""
    _require(count >= 1, "there must be a queen")
    columns, rows = _objects("c", count, "column"), _objects("r", count, "row")
    distances = _objects("d", count - 1, "distance")
    init = [Predicate("next", *pair) for pair in pairwise(columns)]
    for lines, pairs in ((columns, combinations), (rows, permutations)):
        for one, other in pairs(range(count), 2):
            distance = distances[abs(one - other) - 1]
            init.append(Predicate("apart", lines[one], lines[other], distance))
    goal = [Predicate("filled", column) for column in columns]
    return _problem("queens", [count], columns + rows + distances, init, goal)


def hanoi(count: int) -> Problem:
    """A tower of discs, from the left peg to the right."""
    _require(count >= 1, "there must be a disc")
    discs = _objects("d", count, "disc")
    left, middle, right = pegs = [Constant(name, "peg") for name in ("left", "middle", "right")]

    def tower(peg: Constant) -> list[Formula]:
        return [Predicate("on", *pair) for pair in pairwise([*discs, peg])]

    init = tower(left) + [Predicate("clear", top) for top in (discs[0], middle, right)]
    init += [Predicate("smaller", *p) for p in (*combinations(discs, 2), *product(discs, pegs))]
    return _problem("hanoi", [count], discs + pegs, init, tower(right))


def jugs(target: int, *capacities: int) -> Problem:
    """Empty jugs of these capacities. The first must come to hold the target."""
    _require(bool(capacities) and min(capacities) >= 1, "there must be jugs that hold something")
    _require(target >= 0, "the target cannot be negative")
    names = _objects("j", len(capacities), "jug")

    def equal(function: str, jug: Constant, litres: int) -> Formula:
        return EqualTo(NumericFunction(function, jug), NumericValue(litres))

    init = [equal("capacity", jug, litres) for jug, litres in zip(names, capacities, strict=True)]
    init += [equal("water", jug, 0) for jug in names]
    return _problem("jugs", [target, *capacities], names, init, [equal("water", names[0], target)])


def _objects(prefix: str, count: int, kind: str) -> list[Constant]:
    return [Constant(f"{prefix}{number}", kind) for number in range(1, count + 1)]


def _problem(
    domain: str,
    sizes: Iterable[int],
    objects: Sequence[Constant],
    init: Sequence[Formula],
    goal: Sequence[Formula],
) -> Problem:
    name = "-".join([domain, *map(str, sizes)])
    return Problem(name, domain_name=domain, objects=objects, init=init, goal=And(*goal))


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise ValueError(message)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="python -m tools.generators", description="Print a problem."
    )
    commands = parser.add_subparsers(required=True)
    for generator, sizes, options in (
        (blocks, ["count"], ["seed"]),
        (puzzles, ["rows", "columns"], ["moves", "seed"]),
        (queens, ["count"], []),
        (hanoi, ["count"], []),
        (jugs, ["target", "capacity"], []),
    ):
        command = commands.add_parser(generator.__name__, help=generator.__doc__)
        command.set_defaults(generator=generator, sizes=[])
        for size in sizes:
            many = "+" if size == "capacity" else 1
            command.add_argument("sizes", metavar=size, type=int, nargs=many, action="extend")
        for option in options:
            command.add_argument(f"--{option}", type=int, default=argparse.SUPPRESS)
    given = vars(parser.parse_args(arguments))
    try:
        print(given.pop("generator")(*given.pop("sizes"), **given))
    except ValueError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
