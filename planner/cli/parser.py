"""The argparse parsers: help, usage errors and shell completion."""

import argparse
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any, NoReturn

import planner
from planner.cli.options import COMMANDS, GROUPS, OPTIONS, Arguments, Option, seconds, size
from planner.cli.output import say
from planner.model.comparisons import MEMORY_LIMIT, TIME_LIMIT
from planner.model.errors import UsageError
from planner.views.text import aligned

LIMITS = ("--time-limit", "--memory-limit")
# Each command's operands, its job, and the options that it shares with solving.
SYNOPSES = {
    "validate": ("DOMAIN PROBLEM PLAN...", "replay plans; name the first step that fails, and why",
                 ("--always", "--states", "--html", "--json", *LIMITS)),
    "explain": ("DOMAIN PROBLEM [PLAN]", "say why each step is there, and what its order must be",
                ("--always", "--json", *LIMITS)),
    "repair": ("DOMAIN PROBLEM PLAN", "find a plan that keeps what it can of an old one",
               ("--after", "--always", "--states", "--statistics", "--plan-file", "--html",
                "--json", *LIMITS, "--jobs")),
    "diff": ("DOMAIN OTHER_DOMAIN PROBLEM...", "find the shortest actions after which they differ",
             ("--json", *LIMITS)),
    "check": ("DOMAIN [PROBLEM]", "list every mistake and likely slip, without searching",
              ("--json", *LIMITS)),
    "query": ("DOMAIN PROBLEM FORMULA", "say what holds in a situation, and why",
              ("--after", "--json", *LIMITS)),
    "axioms": ("DOMAIN", "print the precondition and successor-state axioms", ("--json",)),
    "graph": ("DOMAIN PROBLEM", "count the states and transitions, or draw them",
              ("--always", "--json", *LIMITS)),
    "compare": ("TASKS...", "run tasks side by side with other planners", ()),
    "examples": ("[DIR]", "list the bundled domains, or copy them to DIR", ("--json",)),
}  # fmt: skip
OPERANDS = {
    "DOMAIN": "a PDDL domain file",
    "OTHER_DOMAIN": "the domain to compare it with",
    "PROBLEM": "a PDDL problem file",
    "PLAN": "a plan file, with one action a line",
    "FORMULA": "a PDDL condition or numeric expression; its free variables are asked for",
    "DIR": "the folder to copy them into",
}
EXITS = """\
exit codes:
  0 solved   11 unsolvable   12 gave up   13 no plan within the bound   14 partial plan
  22 out of memory   23 timeout   31 mistake in a file   34 unsupported   2 usage
  32 internal error   130 Ctrl-C"""
PLANNERS = """\
planners:
  plan [OPTIONS]      this one, as in 'plan --optimal' or 'plan --search greedy'
  fast-downward, symk, bfws, enhsp, pyperplan
                      each alone, with --optimal, or with options of its own
  lama-first, lama, lmcut
                      Fast Downward: first plan, anytime, and optimal
  up:NAME             an engine of unified-planning
  a command with {domain}, {problem} and, unless it prints its plan, {plan}

The exit code is 1 if a plan is invalid or the planners disagree."""


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str) -> None:
        super().__init__(
            prog,
            description=description,
            allow_abbrev=False,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}\n{self.format_usage()}`{self.prog} --help` says more")

    def read(self, words: list[str]) -> Arguments:
        arguments, unknown = self.parse_known_intermixed_args(words)
        if unknown:
            flags = [word for word in unknown if word.startswith("-")]
            word, known = (flags[0], self._option_string_actions) if flags else (words[0], COMMANDS)
            hint = "".join(f"; did you mean {near}?" for near in get_close_matches(word, known, 1))
            self.error(f"unexpected {' '.join(flags or unknown)}{hint}")
        return vars(arguments)

    def print_help(self, file: object = None) -> None:
        say(self.format_help())

    def add_operands(self, synopsis: str) -> None:
        for operand in synopsis.split():
            name = operand.strip("[].")
            count = {"]": "?", ".": "+"}.get(operand[-1])
            self.add_argument(name.lower(), metavar=name, nargs=count, help=OPERANDS[name])


def add_options(group: argparse._ActionsContainer, options: Iterable[Option]) -> None:
    for option in options:
        if option.convert is None:
            group.add_argument(option.flag, action="store_true", help=option.help)
            continue
        group.add_argument(
            option.flag,
            action="append" if option.repeats else "store",
            type=option.convert,
            metavar=option.metavar,
            help=option.help,
        )


def table(title: str, rows: list[tuple[str, ...]]) -> str:
    return "\n  ".join([f"{title}:", *aligned(rows)])


class PrintCompletion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *given: Any, **_: Any) -> None:
        from argcomplete.shell_integration import shellcode

        say(shellcode(["plan"], shell=given[1]))
        parser.exit()


class SolveParser(Parser):
    def __init__(self) -> None:
        rows: list[tuple[str, ...]] = [
            (f"plan {name} {SYNOPSES[name][0]}", SYNOPSES[name][1]) for name in COMMANDS
        ]
        super().__init__(
            "plan", f"Finds a plan for a PDDL task.\n\n{table('other commands', rows)}"
        )
        self.usage = "plan DOMAIN PROBLEM [options]"
        self.add_operands("DOMAIN PROBLEM")
        self.add_argument("--version", action="version", version=f"plan {planner.__version__}")
        self.add_argument(
            "--completion",
            action=PrintCompletion,
            choices=("bash", "zsh", "fish", "powershell"),
            metavar="SHELL",
            help="print the code that gives bash, zsh, fish or powershell tab completion",
            default=argparse.SUPPRESS,
        )
        for title, options in GROUPS.items():
            add_options(self.add_argument_group(title), options)

    def format_help(self) -> str:
        from planner.solving.tables import HEURISTICS, STRATEGIES

        strategies = [(name, s.complete, s.optimal, s.summary) for name, s in STRATEGIES.items()]
        heuristics = [
            (name, "yes" if h.admissible else "no", h.summary) for name, h in HEURISTICS.items()
        ]
        sections = (
            table("strategies", [("", "complete", "optimal", ""), *strategies]),
            table("heuristics", [("", "admissible", ""), *heuristics]),
            EXITS,
        )
        return super().format_help() + "".join(f"\n{section}\n" for section in sections)


def add_compare_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = PLANNERS
    add = parser.add_argument
    add("tasks", metavar="TASKS", nargs="+", help="folders, problem files and lists of tasks")
    add("--root", metavar="DIR", help="the folder that the paths in a list start from")
    add("--planners", metavar="A,B,...", action="append", help="default: plan and installed peers")
    add("--optimal", action="store_true", help="ask every planner for a cheapest plan")
    add("--time-limit", metavar="SECONDS", type=seconds, default=TIME_LIMIT, help="default: 10")
    add("--memory-limit", metavar="SIZE", type=size, default=MEMORY_LIMIT, help="default: 8G")
    add("--jobs", metavar="N", type=int, help="runs at once; default: as many as there are cores")
    add("--cores", metavar="N", type=int, default=1, help="cores for each run; default: 1")
    add("--scheduler", metavar="ADDRESS", help="run on the workers of this Dask scheduler")
    add("--results", metavar="FILE", help="save each run as it ends, and resume from those saved")
    add("--by", choices=("task", "domain"), help="the rows of the detailed table")
    add("--csv", metavar="FILE", help="write a row for each run")
    add("--html", metavar="FILE", help="write a report with plots")
    add("--plot", metavar="FILE", help="write the plot of tasks solved against time, as SVG")
    add("--json", action="store_true", help="print one JSON object instead of tables")


def command_parser(name: str) -> Parser:
    synopsis, job, flags = SYNOPSES[name]
    parser = Parser(f"plan {name}", f"{job[0].upper()}{job[1:]}.")
    if name == "compare":
        add_compare_arguments(parser)
        return parser
    parser.usage = f"plan {name} {synopsis} [options]"
    parser.add_operands(synopsis)
    add = parser.add_argument
    if name == "validate":
        add("--gap", action="store_true", help="say how far each plan is from the best cost")
        add("--csv", metavar="FILE", help="write a row for each plan")
    if name == "explain":
        add("--step", metavar="N", type=int, help="say all about this step alone")
        add("--why-not", metavar="ACTION", help="find the best plan that uses this action")
    if name in ("graph", "explain"):
        add("-o", "--output", metavar="FILE", help="draw it in a .svg, .png, .pdf or .dot file")
    add_options(parser, [OPTIONS[flag] for flag in flags])
    return parser


def parse(words: list[str]) -> Arguments:
    if words[:1] == ["compare"]:
        return {"command": "compare", **vars(command_parser("compare").parse_args(words[1:]))}
    if words and words[0] in COMMANDS:
        return {"command": words[0], **command_parser(words[0]).read(words[1:])}
    return {"command": "solve", **SolveParser().read(words)}
