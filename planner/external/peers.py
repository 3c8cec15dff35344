"""The external planners that we know: how to find and call each, and what its answers mean.

They always run as separate programs. Nothing here imports them.
"""

import re
import shutil
import subprocess
import sys
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

from planner.external.doubts import ENHSP, FAST_DOWNWARD, OUTDATED, PYPERPLAN, UNKNOWN, Doubts
from planner.model.value import Value

# The status of a run without a plan, by its exit code or a phrase in its output. The first wins.
Verdicts = tuple[tuple[int | str, str], ...]

FAST_DOWNWARD_EXITS: Verdicts = (
    (10, "unsolvable"),
    (11, "unsolvable"),
    (12, "gave-up"),
    (13, "no-plan-within-bound"),
    (20, "out-of-memory"),
    (21, "timeout"),
    (22, "out-of-memory"),
    (23, "timeout"),
    (24, "timeout"),
    (31, "input-error"),
    (34, "unsupported"),
    (37, "unsupported"),
    # A portfolio fails like this if it has less than a second for each of its searches.
    ("Unhandled exit codes: set()", "timeout"),
)


class Peer(Value):
    """`command` and `modes` hold words between spaces, with placeholders.

    `{options}` stands for the words of a mode, or the user's own, and `{program}` for the file
    `program` of the first of the `packages`. `proofs` are verdicts that hold only in our
    modes, whose searches are known to be complete. `doubts` find the tasks on which its claims
    may be false, from the release `studied` on. `downward` is whether it is run by Fast
    Downward's driver.
    """

    packages: tuple[str, ...]
    program: str
    command: str
    modes: Mapping[str, str]
    verdicts: Verdicts
    proofs: Verdicts = ()
    plan_file: str = "{plan}"
    lower_case: bool = False  # It misreads capitals.
    doubts: Doubts = UNKNOWN
    studied: tuple[int, ...] = ()
    downward: bool = False

    def missing(self) -> str | None:
        """What the user must do before it can run, if anything."""
        if not all(any(metadata.distributions(name=name)) for name in self.packages):
            return (
                'in a clone of this project, run: pip install ".[engines]" (which leaves out the'
                " planners that have no build for this platform)"
            )
        if self.command.startswith("java") and not _has_java():
            return "it needs `java` on the PATH"
        return None

    @property
    def proves(self) -> bool:
        """Whether it has any way of saying that a task is unsolvable."""
        return any(status == "unsolvable" for _, status in self.proofs + self.verdicts)

    def outdated(self) -> bool:
        """pip takes an older release where the newest has no wheel, as for SymK before macOS 15."""
        release = tuple(map(int, re.findall(r"\d+", metadata.version(self.packages[0]))))
        return release < self.studied

    def installed_doubts(self) -> Doubts:
        return OUTDATED if self.outdated() else self.doubts

    def version(self) -> str:
        return f"{self.packages[0]} {metadata.version(self.packages[0])}"

    def words(self, options: list[str]) -> list[str]:
        files = metadata.files(self.packages[0]) or []
        program = next(file for file in files if file.match(self.program))
        filled = {
            "{python}": [sys.executable],
            "{program}": [str(Path(program.locate()).resolve())],
            "{options}": options,
        }
        return [part for word in self.command.split() for part in filled.get(word, [word])]


def _has_java() -> bool:
    """macOS always has a program called `java`, which fails if Java is not installed."""
    java = shutil.which("java")
    if java is None or sys.platform != "darwin":
        return java is not None
    return subprocess.run([java, "-version"], capture_output=True).returncode == 0


_DRIVER = "{python} {program} --plan-file {plan} {domain} {problem} {options}"

PEERS = {
    "fast-downward": Peer(
        ("up-fast-downward",),
        "fast-downward.py",
        _DRIVER,
        {
            "first": "--alias lama-first",
            "optimal": "--alias seq-opt-lmcut",
            "anytime": "--alias lama",
        },
        FAST_DOWNWARD_EXITS,
        doubts=FAST_DOWNWARD,
        studied=(1, 0),
        downward=True,
    ),
    "symk": Peer(
        ("up-symk",),
        "fast-downward.py",
        _DRIVER,
        {"first": "--search sym_bd()", "optimal": "--search sym_bd()"},
        FAST_DOWNWARD_EXITS,
        proofs=((12, "unsolvable"),),
        doubts=FAST_DOWNWARD,
        studied=(1, 7),
        downward=True,
    ),
    "bfws": Peer(
        ("lapkt", "clingo"),
        "lapkt_cmd.py",
        "{python} {program} BFWS -d {domain} -p {problem} --plan_file {plan} {options}",
        {"first": "--search_type DUAL-BFWS"},
        ((0, "gave-up"), ("ReachabilityLPUnsolvable", "gave-up"), ("tarski", "input-error")),
        lower_case=True,
    ),
    "enhsp": Peer(
        ("up-enhsp",),
        "enhsp.jar",
        # Java would leave a file in /tmp when killed, and take only a quarter of the memory.
        "java -XX:-UsePerfData -XX:MaxRAMPercentage=90 -jar {program}"
        " -o {domain} -f {problem} -sp {plan} {options}",
        {"first": "-planner sat-hmrp", "optimal": "-planner opt-hrmax"},
        # Its "unsolvable" is no proof. It says that of files that it cannot read, and of tasks
        # whose plans need an add to win over a delete.
        (
            ("OutOfMemoryError", "out-of-memory"),
            ("SEVERE", "input-error"),
            ("Syntax Error", "input-error"),
            (0, "gave-up"),
        ),
        lower_case=True,
        doubts=ENHSP,
        studied=(0, 1, 1),
    ),
    "pyperplan": Peer(
        ("pyperplan",),
        "pyperplan/__main__.py",
        "{python} -m pyperplan {options} {domain} {problem}",
        {"first": "-s gbf -H hff", "optimal": "-s astar -H lmcut"},
        ((0, "gave-up"), ("pyperplan/pddl/", "input-error")),
        proofs=(("No solution could be found", "unsolvable"),),
        plan_file="{problem}.soln",
        doubts=PYPERPLAN,
        studied=(2, 1),
    ),
}

# The engines of unified-planning that run one of these peers, by their top module.
WRAPPED_PEERS = {"up_fast_downward": "fast-downward", "up_symk": "symk", "up_enhsp": "enhsp"}

SHORTHANDS = {
    "lama-first": "fast-downward",
    "lama": "fast-downward --anytime",
    "lmcut": "fast-downward --optimal",
}
