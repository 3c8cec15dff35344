"""How time and memory grow with each dimension of a task, and how soon a run can be stopped.

    python -m tools.scaling                              every family, at 1 and 10 times its size
    python -m tools.scaling chain goals --factors 1,10,100 --command "{task} --optimal"
    python -m tools.scaling --once domain.pddl problem.pddl --anytime --time-limit 5

Times are CPU seconds. `deaf` is the longest stretch in which no signal handler could run, which is
what the command's limits depend on. `unpolled` is the longest between two of the solver's own
looks at its limits, which is what `planner.solve` depends on.
"""

from __future__ import annotations

import argparse
import json
import os
import resource
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from types import FrameType

Texts = tuple[str, str]


def each(template: str, numbers: Iterable[int]) -> str:
    return "\n".join(template.format(i=i, next=i + 1) for i in numbers)


def task(domain: str, objects: str, init: str, goal: str) -> Texts:
    return (
        f"(define (domain d) (:requirements :adl :derived-predicates :numeric-fluents) {domain})",
        f"(define (problem p) (:domain d) (:objects {objects}) (:init {init}) (:goal {goal}))",
    )


WALK = """(:predicates (at ?x) (road ?x ?y))
(:action go :parameters (?x ?y) :precondition (and (at ?x) (road ?x ?y))
  :effect (and (not (at ?x)) (at ?y)))"""
MARK = "(:predicates (done ?x)) (:action do :parameters (?x) :effect (done ?x))"


def objects(n: int) -> Texts:
    return task(MARK, each("o{i}", range(n)), "", "(done o0)")


def facts(n: int) -> Texts:
    roads = "\n".join(f"(road o{i // 20} o{(i // 20 + i % 20 + 1)})" for i in range(n))
    return task(WALK, each("o{i}", range(n // 20 + 21)), f"(at o0) {roads}", "(at o50)")


def goals(n: int) -> Texts:
    return task(MARK, each("o{i}", range(n)), "", f"(and {each('(done o{i})', range(n))})")


def actions(n: int) -> Texts:
    """Without parameters, as a grounder writes them. Few are needed."""
    predicates = each("(p{i})", range(n + 1))
    steps = each("(:action a{i} :precondition (p0) :effect (and (p{next}) (not (p0))))", range(n))
    return task(f"(:predicates {predicates}) {steps}", "", "(p0)", f"(p{n})")


def chain(n: int) -> Texts:
    """Actions without parameters, each made possible by the one that is written after it."""
    step = "(:action a{i} :precondition (p{i}) :effect (and (p{next}) (not (p{i}))))"
    steps = each(step, reversed(range(n)))
    return task(f"(:predicates {each('(p{i})', range(n + 1))}) {steps}", "", "(p0)", f"(p{n})")


def schemas(n: int) -> Texts:
    """The same chain, of actions that have a parameter."""
    step = "(:action a{i} :parameters (?x) :precondition (p{i} ?x) :effect (p{next} ?x))"
    domain = f"(:predicates {each('(p{i} ?x)', range(n + 1))}) {each(step, reversed(range(n)))}"
    return task(domain, "o", "(p0 o)", f"(p{n} o)")


def corridor(n: int) -> Texts:
    roads = each("(road o{i} o{next}) (road o{next} o{i})", range(n))
    return task(WALK, each("o{i}", range(n + 1)), f"(at o0) {roads}", f"(at o{n})")


def counter(n: int) -> Texts:
    """A long plan for a short text."""
    domain = "(:functions (x)) (:action up :effect (increase (x) 1))"
    return task(domain, "", "(= (x) 0)", f"(= (x) {n})")


def types(n: int) -> Texts:
    step = "(:action a{i} :parameters (?x - t{i}) :effect (done ?x))"
    domain = f"(:types {each('t{i}', range(n))}) (:predicates (done ?x)) {each(step, range(n))}"
    return task(domain, each("o{i} - t{i}", range(n)), "", "(done o0)")


def predicates(n: int) -> Texts:
    """One action needs them all, and changes them all."""
    old, new = each("(p{i})", range(n)), each("(q{i})", range(n))
    effect = f"(and {new} {each('(not (p{i}))', range(n))})"
    action = f"(:action a :precondition (and {old}) :effect {effect})"
    return task(f"(:predicates {old} {new}) {action}", "", old, f"(and {new})")


def strata(n: int) -> Texts:
    rules = each("(:derived (p{next} ?x) (not (p{i} ?x)))", reversed(range(n)))
    action = "(:action a :parameters (?x) :effect (p0 ?x))"
    domain = f"(:predicates {each('(p{i} ?x)', range(n + 1))}) {rules} {action}"
    return task(domain, "o", "", f"(p{n - n % 2} o)")


FAMILIES: dict[Callable[[int], Texts], int] = {
    objects: 10_000,
    facts: 20_000,
    goals: 1000,
    actions: 2000,
    chain: 2000,
    schemas: 1000,
    corridor: 5000,
    counter: 10_000,
    types: 1000,
    predicates: 2000,
    strata: 1000,
}


class Stretch:
    """The longest CPU time between two calls of `mark`, and where the second one came from."""

    def __init__(self) -> None:
        self.last: float | None = None
        self.longest, self.where = 0.0, ""

    def mark(self, frame: FrameType | None) -> None:
        now = time.process_time()
        if self.last is not None and now - self.last > self.longest:
            names: list[str] = []
            while frame and len(names) < 4:
                names.append(f"{Path(frame.f_code.co_filename).stem}:{frame.f_lineno}")
                frame = frame.f_back
            self.longest, self.where = now - self.last, " < ".join(names)
        self.last = now


def run_watched(words: list[str]) -> None:
    """Becomes the command `plan`, and writes its measurements last on standard error."""
    from planner.cli import main, watch
    from planner.runtime.limits import Limits

    deaf, unpolled, started = Stretch(), Stretch(), time.process_time()
    check, leave = Limits.check, os._exit

    def checked(limits: Limits) -> None:
        if sys._getframe(1).f_globals is not vars(watch):
            unpolled.mark(sys._getframe(1))
        check(limits)

    def report(code: int) -> None:
        deaf.mark(None)
        peak = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
        measured = {
            "seconds": round(time.process_time() - started, 3),
            "megabytes": int(peak) >> 10,
            "deaf": [round(deaf.longest, 3), deaf.where],
            "unpolled": [round(unpolled.longest, 3), unpolled.where],
            "exit": code,
        }
        print(json.dumps(measured), file=sys.stderr, flush=True)
        leave(code)

    Limits.check, os._exit = checked, report  # type: ignore[assignment, method-assign]
    signal.signal(signal.SIGPROF, lambda _, frame: deaf.mark(frame))
    signal.setitimer(signal.ITIMER_PROF, 0.005, 0.005)
    sys.argv[1:] = words
    main.main()


def measure(texts: Texts, command: str, seconds: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, "domain.pddl"), Path(folder, "problem.pddl")]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        words = shlex.split(command.format(task=shlex.join(map(str, paths))))
        done = subprocess.run(
            [sys.executable, "-m", "tools.scaling", "--once", *words],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds + 5)),
        )
    measured: dict[str, float] = json.loads((done.stderr.splitlines() or [b"{}"])[-1])
    return measured | {"exit": done.returncode}


def main() -> None:
    if sys.argv[1:2] == ["--once"]:
        run_watched(sys.argv[2:])
    named = {family.__name__: family for family in FAMILIES}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("families", nargs="*", metavar="FAMILY", help=", ".join(named))
    parser.add_argument("--factors", default="1,10")
    parser.add_argument("--command", default="{task} --jobs 1", help="the arguments of `plan`")
    parser.add_argument("--seconds", type=int, default=10, help="of CPU time, for each run")
    arguments = parser.parse_args()
    for name in arguments.families or named:
        before: dict[str, float] = {}
        for factor in map(int, arguments.factors.split(",")):
            size = factor * FAMILIES[named[name]]
            now = measure(named[name](size), arguments.command, arguments.seconds)
            cells = [f"{name:10} {size:9,}"]
            for key, value in now.items():
                grew = key in before and key in ("seconds", "megabytes")
                cells.append(f"{key} {value}" + (f" (x{value / before[key]:.1f})" if grew else ""))
            print("  ".join(cells), flush=True)
            before = now


if __name__ == "__main__":
    main()
