"""One line on the terminal that shows how far a long run has come.

It is drawn from a signal handler, where an import or a buffered write is not safe.
"""

from __future__ import annotations

import os

from planner.model.results import Progress
from planner.views.text import brief_text

QUIET_SECONDS = 1.0  # Less would show progress sooner, and flicker in short runs.
SECONDS_APART = 0.2  # Less would look smoother, and take more time from the run.
ERASE = "\r\x1b[K"


def progress_text(progress: Progress, seconds: float) -> str:
    parts = [f"{seconds:.0f} s", progress.phase]
    if progress.expanded:
        rate = progress.expanded / max(progress.seconds, 1e-3)
        parts += [f"{progress.expanded:,} states", f"{rate:,.0f}/s"]
    figures = {
        "estimate": progress.estimate,
        "bound": progress.lower_bound,
        "best": progress.best_cost,
    }
    parts += [f"{name} {brief_text(n)}" for name, n in figures.items() if n is not None]
    if progress.memory:
        parts.append(f"{progress.memory >> 20:,} MB")
    return " | ".join(parts)


class ProgressLine:
    def __init__(self) -> None:
        self.enabled = os.isatty(2) and os.environ.get("TERM") != "dumb"
        self.due = QUIET_SECONDS
        self.shown = False

    def show(self, progress: Progress, seconds: float) -> None:
        if self.enabled and seconds >= self.due:
            self.due, self.shown = seconds + SECONDS_APART, True
            self.write(progress_text(progress, seconds))

    def clear(self, seconds: float) -> None:
        """Makes way for output, and stays away while that keeps coming."""
        self.due = seconds + QUIET_SECONDS
        if self.shown:
            self.shown = False
            self.write("")

    def write(self, text: str) -> None:
        try:
            columns = os.get_terminal_size(2).columns or 80
            os.write(2, f"{ERASE}{text[: columns - 1]}".encode())
        except OSError:
            self.enabled = False  # The terminal is gone, and the run can do without it.
