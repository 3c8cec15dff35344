"""Where a piece of a task was written."""

from __future__ import annotations

from planner.model.value import Value


class Source(Value):
    """A file's name and its text, in which every line ends with a line feed."""

    file: str
    text: str


class Place(Value):
    """A stretch of a source. Lines and columns count from 1, and are worked out on demand."""

    source: Source
    offset: int
    length: int = 1

    @property
    def file(self) -> str:
        return self.source.file

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.offset) + 1

    @property
    def column(self) -> int:
        return self.offset - self.source.text.rfind("\n", 0, self.offset)

    @property
    def line_text(self) -> str:
        return self.source.text[self.offset - self.column + 1 :].partition("\n")[0]

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"
