"""How our own programs, `plan` and the wrapper of unified-planning's engines, report a run."""

from pathlib import Path

from planner.model.results import EXIT_CODES

# Saved runs of an engine depend on this file's content, so any edit to it has them done again.
WRAPPER = Path(__file__).with_name("wrapper.py")
OUR_EXITS = tuple((code, status) for status, code in EXIT_CODES.items() if code)
OPTIMAL_MARK = "; Optimal plan"
SECONDS_MARK = "; Engine seconds: "
