"""Finds the cause of a mistake, and puts it into words.

Only text that is out of the ordinary needs these modules, so each is loaded when first named.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.reading.mistakes import characters, frames, habits, keywords, report, wording

__all__ = ["characters", "frames", "habits", "keywords", "report", "wording"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(name)
    __import__(f"{__name__}.{name}")
    return sys.modules[f"{__name__}.{name}"]
