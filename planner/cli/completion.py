"""Answers the shell's request for completions."""

import argparse
import os
from collections.abc import Iterable
from typing import Any

from argcomplete import autocomplete
from argcomplete.completers import FilesCompleter

from planner.cli.options import COMMANDS
from planner.cli.parser import SolveParser, command_parser
from planner.external.peers import PEERS
from planner.solving.tables import HEURISTICS, STRATEGIES

NAMES: dict[str, Iterable[str]] = {
    "search": STRATEGIES,
    "heuristic": HEURISTICS,
    "engine": PEERS,
    "planners": PEERS,
}


class Suggestions(FilesCompleter):
    def __call__(self, prefix: str, **context: Any) -> list[str]:
        action = context["action"]
        if action.dest in NAMES:
            return list(NAMES[action.dest])
        if action.metavar in ("N", "K", "W", "SECONDS", "SIZE", "FORMULA"):
            return []
        first_word = action.dest == "domain" and isinstance(context["parser"], SolveParser)
        return [*(COMMANDS if first_word else ()), *super().__call__(prefix, **context)]


def complete() -> None:
    """Does not return."""
    typed = os.environ["COMP_LINE"][: int(os.environ["COMP_POINT"])]
    name = next(
        (name for name in COMMANDS if typed.split(None, 1)[-1].startswith(f"{name} ")), None
    )
    parser: argparse.ArgumentParser = SolveParser()
    if name is not None:
        parser = argparse.ArgumentParser()
        parser.add_subparsers().add_parser(name, parents=[command_parser(name)], add_help=False)
    autocomplete(parser, always_complete_options=False, default_completer=Suggestions())
