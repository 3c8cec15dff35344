"""From the words that name a planner to a program that can be run."""

import hashlib
import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from planner.external import downward
from planner.external.doubts import NONE, RECONFIGURED, UNKNOWN, Doubts, through_unified_planning
from planner.external.peers import PEERS, SHORTHANDS, WRAPPED_PEERS, Verdicts
from planner.interop.programs import OUR_EXITS
from planner.model.errors import UsageError
from planner.model.results import EXIT_CODES
from planner.model.value import Value

# What may stand beside a name within a word, as in `--model=FILE`, `-fFILE` or `sh -c 'A; B'`.
_SEPARATOR = re.compile(r"""^-\w(?=/)|[\s=:,;@|&<>()\[\]"']""")


class Program(Value):
    """`command` and `plan_file` may hold `{domain}`, `{problem}` and `{plan}`.

    Without `plan_file`, the plan is in the output. An `optimal` program has not solved a task
    until it ends by itself. `doubts` find the tasks on which its claims are not passed on.
    """

    command: tuple[str, ...]
    version: str
    verdicts: Verdicts
    optimal: bool = False
    plan_file: str | None = "{plan}"
    lower_case: bool = False
    doubts: Doubts = UNKNOWN
    marks_optimal: bool = False  # Only OPTIMAL_MARK counts: some metrics have no optimal plan.
    engine_module: str = ""  # The top module of an engine of unified-planning.


def program_for(planner: str, mode: str | None = None, seconds: float | None = None) -> Program:
    """`planner` is a name with options, or a template. `mode` is `optimal` or `anytime`.

    `seconds` is the time that the run will get, for a planner that has to share it out.
    """
    try:
        name, *options = shlex.split(planner.replace(os.sep, "/"))
    except ValueError:
        raise UsageError(f"{planner!r} names no planner, or leaves a quote open") from None
    if "{problem}" in planner:
        if mode == "optimal":
            raise UsageError("nothing says that the plans of a command template are optimal")
        return _template([name, *options])
    name, *implied = SHORTHANDS.get(name, name).split()
    options += implied + ([f"--{mode}"] if mode else [])
    if name == "plan":
        return _ours(options)
    modes = {word[2:] for word in options if word in ("--optimal", "--anytime")}
    if len(modes) > 1:
        raise UsageError(f"{name} cannot be both --optimal and --anytime")
    options = [word for word in options if word not in ("--optimal", "--anytime")]
    mode = modes.pop() if modes else "first"
    if name in PEERS:
        return _peer(name, mode, options, seconds)
    return _unified_planning_engine(name, mode, options)


def split_planners(text: str) -> list[str]:
    """Split at the commas that are outside quotes and brackets."""
    planners, depth = [""], 0
    for piece in re.findall(r"""'[^']*'|"[^"]*"|.""", text, re.DOTALL):
        depth += (piece in ("(", "[")) - (piece in (")", "]"))
        if piece == "," and depth <= 0:
            planners.append("")
        else:
            planners[-1] += piece
    return [planner.strip() for planner in planners if planner.strip()]


def installed_planners(optimal: bool = False) -> list[str]:
    """Ours, then each peer that is ready to run."""
    mode = "optimal" if optimal else "first"
    return ["plan", *(n for n, peer in PEERS.items() if mode in peer.modes and not peer.missing())]


def named_files(planner: str) -> list[str]:
    """The files and programs that the planner's command names."""
    try:
        command = program_for(planner).command
    except UsageError:
        return []  # It may be installed only on the workers of a cluster.
    return [str(path) for path in named_paths(command) if path.is_file()]


def named_paths(words: Iterable[str]) -> list[Path]:
    """A run has a folder of its own, so it can reach only full paths and programs on the PATH."""
    paths = []
    for word in words:
        cuts = list(_SEPARATOR.finditer(word))
        starts, ends = [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), None]
        for number, start in enumerate(starts):
            # A path may itself hold separators, so it may end at any later one.
            pieces = [word[start:end] for end in ends[number:]]
            paths += [piece for piece in pieces if os.path.isabs(piece)]
            if not os.path.dirname(pieces[0]) and (program := shutil.which(pieces[0])):
                paths.append(os.path.abspath(program))
    # A lone slash is a division in a formula.
    found = [Path(p) for p in paths if os.path.isfile(p) or (os.path.isdir(p) and Path(p).name)]
    return list(dict.fromkeys(found))


def _ours(options: list[str]) -> Program:
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    command = (_executable("plan", path), "{domain}", "{problem}", "--plan-file", "{plan}")
    # The version number alone would miss the edits of someone who is tuning a clone.
    version = f"source {_digest(sorted(Path(__file__).parents[1].rglob('*.py')))}"
    words = (*command, *map(_anchored, options))
    return Program(
        words, version, OUR_EXITS, "--optimal" in options, doubts=NONE, marks_optimal=True
    )


def _peer(name: str, mode: str, options: list[str], seconds: float | None) -> Program:
    peer = PEERS[name]
    if remedy := peer.missing():
        raise UsageError(f"{name} is not installed: {remedy}")
    if mode not in peer.modes:
        raise UsageError(f"{name} has no {mode} configuration")
    settings, options = downward.split_settings(options) if peer.downward else ([], options)
    if options and mode == "optimal":
        raise UsageError(f"--optimal picks the options of {name}: give one or the other")
    verdicts = peer.verdicts if settings or options else peer.proofs + peer.verdicts
    options = options or peer.modes[mode].split()
    optimal = options == peer.modes.get("optimal", "").split()
    doubts, words = peer.installed_doubts(), peer.words(options)
    if peer.downward:
        before, after = downward.arranged([*settings, *options], seconds)
        python, driver, *rest = peer.words(after)
        words = [python, driver, *before, *rest]
        if downward.changes_translation(settings + options):
            doubts = RECONFIGURED
    command = (_executable(words[0]), *words[1:])
    return Program(
        command, peer.version(), verdicts, optimal, peer.plan_file, peer.lower_case, doubts
    )


def _unified_planning_engine(name: str, mode: str, options: list[str]) -> Program:
    from planner.interop.wrapper import oneshot_engines  # It loads unified-planning.

    engines = oneshot_engines()
    name = name.removeprefix("up:")
    if name not in engines:
        known = ["plan", *PEERS, *SHORTHANDS, *(f"up:{e}" for e in engines if "[" not in e)]
        raise UsageError(
            f"no planner is called {name!r}. Choose from {', '.join(known)}, or give a command"
            " with {domain}, {problem} and {plan} in it"
        )
    module, proves_optimality = engines[name]
    if options or mode == "anytime":
        raise UsageError(f"the engine {name} takes no option but --optimal")
    if mode == "optimal" and not proves_optimality:
        raise UsageError(f"the engine {name} does not promise optimal plans")
    packages = sorted({"unified_planning", *metadata.packages_distributions().get(module, ())})
    version = ", ".join(f"{package} {metadata.version(package)}" for package in packages)
    wrapper = (sys.executable, "-m", "planner.interop.wrapper")
    command = (*wrapper, name, "{domain}", "{problem}", "{plan}")
    program = Program(command, version, OUR_EXITS, proves_optimality, engine_module=module)
    peer = PEERS.get(WRAPPED_PEERS.get(module, ""))
    if peer is None:
        return program
    # ENHSP's engine reports a proof whenever it has no plan.
    unproved: Verdicts = () if peer.proves else ((EXIT_CODES["unsolvable"], "gave-up"),)
    doubts = through_unified_planning(peer.installed_doubts())
    return program.replace(verdicts=unproved + OUR_EXITS, doubts=doubts)


def _template(words: list[str]) -> Program:
    command = (_executable(words[0]), *map(_anchored, words[1:]))
    version = f"files {_digest(Path(word) for word in command if os.path.isfile(word))}"
    plan_file = "{plan}" if any("{plan}" in word for word in words) else None
    # Its exit codes are unknown, so none of them counts as a proof.
    return Program(command, version, ((0, "gave-up"),), plan_file=plan_file)


def _executable(name: str, path: str | None = None) -> str:
    found = shutil.which(name, path=path)
    if found is None:
        raise UsageError(f"cannot find the program {name!r}")
    return os.path.abspath(found)


def _anchored(word: str) -> str:
    """A run has a folder of its own, so `FILE` and `FILE:FUNCTION` need their full path."""
    option, equals, value = word.partition("=")
    if equals and option.startswith("-"):
        return f"{option}={_anchored(value)}"
    return os.path.abspath(word) if os.path.isfile(word.partition(":")[0]) else word


def _digest(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest()[:12]
