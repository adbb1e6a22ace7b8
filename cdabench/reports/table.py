"""The one model of a table, and its writers for the terminal and Markdown."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

from cdabench.metrics.values import METRICS
from cdabench.records.schema import Record
from cdabench.text import escape_markdown, markdown_grid, paragraph, plain_table

ACROSS = 4
"""The number of metrics that fit across a page or a terminal."""


@dataclass(frozen=True)
class Cell:
    """A text or a figure, with its standard deviation or interval. The site sorts by ``number``."""

    value: str = ""
    sd: str = ""
    interval: tuple[str, ...] = ()
    bold: bool = False
    number: float | None = None

    @property
    def spread(self) -> str:
        """What follows the value."""
        if self.interval:
            return f"({', '.join(self.interval)})"
        return f"± {self.sd}" if self.sd else ""


@dataclass(frozen=True)
class Column:
    """``key`` identifies a column, whatever its title. For a metric it is the metric's name."""

    key: str
    title: str


@dataclass(frozen=True)
class Line:
    """A cell for each column. The site styles a line by its ``kind``, and links its ``record``."""

    cells: tuple[Cell, ...]
    kind: Literal["run", "baseline", "control", "fold", "paper", "absent"] = "run"
    record: Record | None = None


class Group(NamedTuple):
    """The lines between two rules."""

    heading: str
    lines: Sequence[Line]


class Note(NamedTuple):
    """A sentence below a table. ``explains`` names the mark in the table that it is about."""

    text: str
    explains: Literal["bold", "star"] | None = None


@dataclass(frozen=True)
class Table:
    """A table in no particular format. ``section`` and ``name`` make its LaTeX label."""

    section: str
    name: str
    columns: Sequence[Column]
    groups: Sequence[Group]
    title: str = ""
    caption: str = ""
    notes: Sequence[Note] = ()

    @property
    def ranked(self) -> bool:
        """Whether a column of ranks comes before the names."""
        return self.columns[0].key == "rank"

    def narrow(self) -> list[Self]:
        """Split a table of many metrics into several, each of which starts with the names."""
        if sum(column.key in METRICS for column in self.columns) <= ACROSS:
            return [self]
        return [self._cut(slice(at, at + ACROSS)) for at in range(1, len(self.columns), ACROSS)]

    def _cut(self, part: slice) -> Self:
        groups = [
            Group(heading, [replace(x, cells=(x.cells[0], *x.cells[part])) for x in lines])
            for heading, lines in self.groups
        ]
        return replace(self, columns=[self.columns[0], *self.columns[part]], groups=groups)


@dataclass(frozen=True)
class Heading:
    """The title of a report (level 1) or of a section (level 2)."""

    text: str
    level: int


type Block = Heading | Table | str
"""A report is a list of these. A string is a paragraph."""


def write_terminal(blocks: Iterable[Block]) -> str:
    """Lay out a report for the terminal, which has no bold type."""
    parts = []
    for block in blocks:
        if isinstance(block, Heading):
            text = paragraph(block.text)
            parts.append(f"{text}\n{'=' * max(map(len, text.splitlines()), default=0)}")
        elif isinstance(block, Table):
            parts.append(f"{paragraph(block.title)}\n{paragraph(block.caption)}".strip())
            parts += [text for part in block.narrow() for text in _terminal_grids(part)]
            parts += [paragraph(note.text) for note in block.notes if note.explains != "bold"]
        else:
            parts.append(paragraph(block))
    return "\n\n".join(filter(None, parts))


def _terminal_grids(table: Table) -> list[str]:
    """If every group has a heading, as the splits of a suite do, each is a table of its own."""

    def text(cell: Cell) -> str:
        """A spread loses its spaces, to fit 80 columns."""
        if cell.interval:
            return f"{cell.value} ({','.join(cell.interval)})"
        return f"{cell.value}±{cell.sd}" if cell.sd else cell.value

    header = [column.title for column in table.columns]
    if table.ranked or not all(group.heading for group in table.groups):
        return [plain_table(header, _rows(table, text, "{}:"))] if table.groups else []
    return [
        f"{paragraph(heading)}\n{plain_table(header, [list(map(text, x.cells)) for x in lines])}"
        for heading, lines in table.groups
    ]


def write_markdown(blocks: Iterable[Block]) -> str:
    """Write a report in GitHub's Markdown."""
    parts = []
    for block in blocks:
        if isinstance(block, Heading):
            parts.append(f"{'#' * block.level} {escape_markdown(block.text)}")
        elif isinstance(block, Table):
            if block.title:
                parts.append(f"## {escape_markdown(block.title)}")
            parts += [escape_markdown(block.caption), _markdown_grid(block)]
            parts += [escape_markdown(note.text) for note in block.notes]
        else:
            parts.append(escape_markdown(block))
    return "\n\n".join(filter(None, parts))


def _markdown_grid(table: Table) -> str:
    def text(cell: Cell) -> str:
        value = escape_markdown(cell.value)
        return f"{f'**{value}**' if cell.bold else value} {cell.spread}".strip()

    header = [escape_markdown(column.title) for column in table.columns]
    rows = _rows(table, text, "{}:" if table.ranked else "*{}*")
    return markdown_grid([header, *rows]) if rows else ""


def _rows(table: Table, text: Callable[[Cell], str], heading_format: str) -> list[list[str]]:
    """Return the text of every cell. A group's heading is a row, in the column of the names."""
    rows = []
    for heading, lines in table.groups:
        if heading:
            title = heading_format.format(text(Cell(heading)))
            rows.append([title if column.key == "model" else "" for column in table.columns])
        rows += [list(map(text, line.cells)) for line in lines]
    return rows
