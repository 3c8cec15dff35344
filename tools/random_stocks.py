"""Seeded numeric tasks in which steps must be repeated, and stocks are used up.

    python -m tools.random_stocks SEED

Every stock is kept within limits by the actions' own conditions, so the states can be listed.
"""

from __future__ import annotations

import sys
from random import Random

STOCKS = "xyz"
FLAGS = "pq"
MOST = 6
AMOUNTS = ("1", "1", "2", "3", "-1", "-1", "-2", "-3")


def stock_task(seed: int) -> tuple[str, str]:
    """The texts of the domain and the problem."""
    random = Random(seed)
    actions = "\n".join(_action(random, number) for number in range(random.randint(3, 7)))
    flags, stocks = _each(FLAGS), _each(STOCKS)
    values = " ".join(f"(= ({stock}) {random.randint(0, 4)})" for stock in STOCKS)
    goals = " ".join(_test(random) for _ in range(random.randint(1, 2)))
    return (
        f"(define (domain stocks) (:predicates {flags}) (:functions {stocks} (total-cost))\n"
        f"{actions})",
        f"(define (problem p) (:domain stocks) (:init {values} (= (total-cost) 0))\n"
        f"  (:goal (and {goals})) (:metric minimize (total-cost)))",
    )


def _each(names: str) -> str:
    return " ".join(f"({name})" for name in names)


def _test(random: Random) -> str:
    one, other = random.sample(STOCKS, 2)
    term = random.choice([f"({one})"] * 3 + [f"(+ ({one}) ({other}))", f"(- ({one}) ({other}))"])
    sign = random.choice([">=", ">=", ">", "=", "<="])
    comparison = f"({sign} {term} {random.randint(1, MOST - 1)})"
    return random.choice([comparison] * 6 + [f"(not {comparison})", f"({random.choice(FLAGS)})"])


def _action(random: Random, number: int) -> str:
    tests = [_test(random)] if random.random() < 0.3 else []
    effects = [f"(increase (total-cost) {random.choice([0, 1, 1, 2, 5])})"]
    for stock in random.sample(STOCKS, random.randint(1, 2)):
        kind, amount = random.random(), random.choice(AMOUNTS)
        if kind < 0.1:
            effects.append(f"(assign ({stock}) {random.randint(0, MOST)})")
            continue
        if kind < 0.17 and stock == STOCKS[0]:
            amount = "1.5"
        elif kind < 0.22:
            amount = f"({random.choice(STOCKS)})"
        increase = f"(increase ({stock}) {amount})"
        twice = kind > 0.9
        change = f"(* 2 {amount})" if twice else amount
        tests += [f"(>= (+ ({stock}) {change}) 0)", f"(<= (+ ({stock}) {change}) {MOST})"]
        effects += [increase, f"(when ({random.choice(FLAGS)}) {increase})" * twice]
    if random.random() < 0.4:
        flag = f"({random.choice(FLAGS)})"
        effects.append(random.choice([flag, flag, f"(not {flag})"]))
    return (
        f"  (:action a{number} :precondition (and {' '.join(tests)})\n"
        f"    :effect (and {' '.join(effects)}))"
    )


if __name__ == "__main__":
    print(*stock_task(int(sys.argv[1])), sep="\n")
