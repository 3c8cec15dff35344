"""Fuzzes the readers of domains, problems, plans and formulas with atheris.

    pip install atheris
    python tools/fuzz_readers.py -max_total_time=1200

Options are libFuzzer's. The readers run uncompiled, so that coverage guides the search and a bad
index raises. The first byte of an input picks a task of `tests/cases` and which text to replace.
Anything but a located message is a find, and is saved in the working folder as `crash-*`.
"""

import random
import re
import runpy
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CASES = [
    "numeric-goal-and-negated-comparison",
    "derived-recursion",
    "nested-forall-when",
    "either-in-predicate",
    "cost-by-static-function",
    "or-with-forall-and-imply",
]
SLOW = ["planner.reading.mistakes.shapes"]  # Too slow to trace.
PIECES = """
( ) ( ) () - ? : ; , = < + * / 0 -1 0.5 1e9 ?x object either number and or not imply when forall
exists increase assign total-cost total-time at define domain problem :types :constants :predicates
:functions :derived :action :parameters :precondition :effect :objects :init :goal :metric minimize
``` # [1] 0: " \u2013 \ufffd
""".split(" ")  # noqa: SIM905


def mutate_tokens(text: str, rng: random.Random) -> str:
    """Changes to single bytes seldom leave a file that gets past its parentheses."""
    tokens = re.findall(
        r"\([^()]*\)|[()]|[^\s()]+|\s+" if rng.random() < 0.5 else r"[()]|[^\s()]+|\s+", text
    ) or [""]
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(tokens))
        other = rng.choice(rng.choice([tokens, PIECES]))
        tokens[at] = rng.choice(
            ["", other, f"{tokens[at]} {other} ", f"({tokens[at]})", f"({other})"]
        )
    return "".join(tokens)


def main() -> None:
    import atheris  # type: ignore[import-not-found, import-untyped, unused-ignore]

    runpy.run_path(str(ROOT / "tests" / "uncompiled" / "sitecustomize.py"))
    with atheris.instrument_imports(include=["planner.reading"], exclude=SLOW):
        from planner.model.errors import TaskError
        from planner.reading.files import read_source, text_source
        from planner.reading.plans import read_plan
        from planner.reading.queries import read_formula
        from planner.reading.tasks import read_task

    pairs = [
        [
            read_source(ROOT / "tests" / "cases" / case / f"{name}.pddl")
            for name in ("domain", "problem")
        ]
        for case in CASES
    ]
    tasks = [read_task(*pair) for pair in pairs]

    def read(data: bytes) -> None:
        case, role = divmod(data[0] % (4 * len(pairs)) if data else 0, 4)
        source = text_source(data[1:].decode(errors="replace"), "fuzzed")
        domain, problem = pairs[case]
        try:
            if role < 2:
                str(read_task(*[(source, problem), (domain, source)][role]))
            else:
                (read_plan if role == 2 else read_formula)(source, tasks[case])
        except TaskError as error:
            assert error.diagnostics
            for place in (diagnostic.place for diagnostic in error.diagnostics):
                assert place and 0 <= place.offset <= place.offset + place.length <= len(
                    place.source.text
                )

    def mutate(data: bytes, max_size: int, seed: int) -> bytes:
        rng = random.Random(seed)
        if rng.random() < 0.2:
            return bytes(atheris.Mutate(data, max_size))
        return (data[:1] + mutate_tokens(data[1:].decode(errors="replace"), rng).encode())[
            :max_size
        ]

    with tempfile.TemporaryDirectory() as corpus:
        for case, (pair, task) in enumerate(zip(pairs, tasks, strict=True)):
            action = task.domain.actions[0]
            step = " ".join(
                [action.name, *(task.objects_of(p.types)[0] for p in action.parameters)]
            )
            texts = [
                pair[0].text,
                pair[1].text,
                f"0: ({step}) [1]\n({step})\n",
                str(action.precondition),
            ]
            for role, text in enumerate(texts):
                Path(corpus, f"{case}-{role}").write_bytes(bytes([4 * case + role]) + text.encode())
        atheris.Setup(
            [sys.argv[0], corpus, "-timeout=20", *sys.argv[1:]], read, custom_mutator=mutate
        )
        atheris.Fuzz()


if __name__ == "__main__":
    main()
