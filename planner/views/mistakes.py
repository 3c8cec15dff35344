"""Diagnostics as a compiler shows them: the place, the cause, and the line with a marker."""

from __future__ import annotations

from planner.model.errors import Diagnostic
from planner.model.places import Place
from planner.views.text import printable

# Generated files can be one long line. This many characters of it are shown around the place.
CONTEXT = 70
TAB = "    "
COLOURS = {"error": "1;31", "warning": "1;33", "note": "1;36", "bold": "1", "faint": "2"}


def excerpt(place: Place) -> tuple[str, str, str]:
    """The place's line in three parts: before it, itself, and after it."""
    line, start = place.line_text, place.column - 1
    end = start + min(place.length, CONTEXT)
    before = ("..." if start > CONTEXT else "") + line[max(0, start - CONTEXT) : start]
    after = line[end : end + CONTEXT] + ("..." if len(line) > end + CONTEXT else "")
    before, marked, after = (
        printable(part).replace("\t", TAB) for part in (before, line[start:end], after)
    )
    return before, marked, after


def width(text: str) -> int:
    """The columns that the text fills on a terminal."""
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(1 + (east_asian_width(letter) in "WF") for letter in text if not combining(letter))


def diagnostic_text(diagnostic: Diagnostic, colour: bool = False) -> str:
    def paint(text: str, style: str) -> str:
        return f"\x1b[{COLOURS[style]}m{text}\x1b[0m" if colour else text

    severity, place = diagnostic.severity, diagnostic.place
    message = "\n".join(map(printable, diagnostic.message.split("\n")))
    heading = f"{paint(f'{severity}:', severity)} {message}"
    if place is None:
        return heading
    before, marked, after = excerpt(place)
    number = f"{place.line:>5}"
    marker = " " * width(before) + paint("^" * max(1, width(marked)), severity)
    return (
        f"{paint(f'{printable(str(place))}:', 'bold')} {heading}\n"
        f"{paint(f'{number} |', 'faint')} {(before + marked + after).rstrip()}\n"
        f"{' ' * len(number)} {paint('|', 'faint')} {marker}"
    )
