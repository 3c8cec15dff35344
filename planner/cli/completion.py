"""Answers the shell's request for completions."""

from __future__ import annotations

import argparse
import os
from typing import Any

from argcomplete import autocomplete
from argcomplete.completers import FilesCompleter

from planner.cli.options import COMMANDS
from planner.cli.parser import SolveParser, command_parser
from planner.interop.peers import PEERS
from planner.solving.estimates import HEURISTICS
from planner.solving.strategies import STRATEGIES

NAMES = {"search": STRATEGIES, "heuristic": HEURISTICS, "engine": PEERS, "planners": PEERS}


def suggestions(action: argparse.Action, **context: Any) -> list[str]:
    if action.dest in NAMES:
        return list(NAMES[action.dest])
    if action.metavar in ("N", "K", "W", "SECONDS", "SIZE", "FORMULA"):
        return []
    files: list[str] = FilesCompleter()(action=action, **context)
    first_word = action.dest == "domain" and isinstance(context["parser"], SolveParser)
    return [*COMMANDS, *files] if first_word else files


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
    autocomplete(parser, always_complete_options=False, default_completer=suggestions)
