"""A list of pairs as records."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from cdabench.errors import DataError
from cdabench.importing.reading.cells import (
    Locus,
    clean,
    is_human,
    parse_base,
    parse_locus,
    parse_pmid,
    parse_strand,
    parse_year,
)
from cdabench.importing.reading.columns import COORDINATES, Layout
from cdabench.importing.reading.sheet import Sheet

_FIELDS = ("circrna", "disease", "pmid", "year", "host_gene", "sequence", "species", "type")
NOT_HUMAN = "not human"
NO_POSITION = "no readable position"
UNKNOWN_LAST = 10**9


class Mention(NamedTuple):
    """One report of a link. A missing value is empty or 0. The resolver sets ``identity``."""

    circrna: str
    disease: str = ""
    aliases: str = ""
    pmid: int = 0
    year: int = 0
    host_gene: str = ""
    sequence: str = ""
    position: str = ""
    human: bool = True
    identity: str = ""
    rna_type: str = ""

    @property
    def form(self) -> tuple[str, str, str]:
        """How it names its circRNA."""
        return self.circrna, self.aliases, self.identity

    @property
    def date(self) -> tuple[int, int]:
        """Sorts reports from the earliest, with undated ones last."""
        return self.year or UNKNOWN_LAST, self.pmid or UNKNOWN_LAST


class Typed(NamedTuple):
    """A row of a user's list: the circRNA's name as it stands there, and the other cells."""

    name: str
    headings: tuple[str, ...]
    cells: list[str]


@dataclass(frozen=True)
class Listing:
    """The records of ``rows`` rows, what was ``dropped`` and why, and ``unreadable`` cells.

    ``took`` says where in the file they were found. A list of circRNAs without diseases keeps
    each record's row as it was ``typed``. ``heading`` stands above the names. ``first_base`` is
    the number that the file's tool gives to the first base of a chromosome.
    """

    records: list[Mention]
    rows: int
    dropped: Counter[str]
    unreadable: Counter[str]
    took: str = ""
    typed: list[Typed] = field(default_factory=list)
    heading: str = ""
    first_base: int = 0


type RowFilter = Callable[[int, Mention], str | None]
"""Given a row's index and its content, it returns the reason to drop the row, if there is one."""


def locus_in(
    row: list[str], layout: Layout, parse: Callable[[str], Locus | None] = parse_locus
) -> Locus | None:
    """Return a row's coordinates, from one column or from three."""
    text, chromosome, start, end = (
        clean(row[layout.columns.get(k, -1)]) for k in ("position", *COORDINATES)
    )
    locus = parse(text) if text else None
    if not locus and chromosome:
        locus = parse_locus(f"{chromosome}:{parse_base(start)}-{parse_base(end)}")
    if not locus or locus.strand:
        return locus
    return locus._replace(strand=parse_strand(row[layout.columns.get("strand", -1)]))


def _position(row: list[str], layout: Layout) -> str:
    has_positions = "position" in layout.columns or "start" in layout.columns
    return str(locus_in(row, layout) or "") if has_positions else ""


def read_listing(
    grid: Sheet,
    layout: Layout,
    reason_to_drop: RowFilter,
    position_of: Callable[[list[str], Layout], str] = _position,
) -> Listing:
    """Read the rows below the header. Those that cannot be links are counted by reason."""
    # A role without a column reads the empty cell that is appended to each row.
    at = [layout.columns.get(role, -1) for role in _FIELDS]
    header = grid.rows[layout.start - 1] if layout.start else None
    heading = clean("".join((header or [])[at[0] : at[0] + 1]))
    count = len(grid.rows) - layout.start
    listing = Listing([], count, Counter(), Counter(), _took(grid, layout), heading=heading)
    needs_disease = "disease" in layout.columns
    nameless = "no name" if "circrna" in layout.columns else NO_POSITION
    kept, headings = _other_columns(layout, header or [])
    for index in range(layout.start, len(grid.rows)):
        if (row := grid.rows[index]) == header:
            listing.dropped["repeated header"] += 1
            continue
        row = _padded(row, layout.width, grid, index)
        circrna, disease, pmid, year, gene, sequence, species, rna_type = [
            clean(row[i]) for i in at
        ]
        aliases = [text for i in layout.aliases if (text := clean(row[i]))]
        position = position_of(row, layout)
        circrna = circrna or (aliases.pop(0) if aliases else position)
        mention = Mention(
            circrna,
            disease,
            aliases="/".join(aliases),
            pmid=parse_pmid(pmid),
            year=parse_year(year),
            host_gene=gene.upper(),
            sequence=sequence.upper().replace(" ", "").replace("U", "T"),
            position=position,
            human=not species or is_human(species),
            rna_type=rna_type,
        )
        if not circrna or (needs_disease and not disease):
            listing.dropped["no disease" if circrna else nameless] += 1
        elif reason := reason_to_drop(index, mention):
            listing.dropped[reason] += 1
        else:
            listing.records.append(mention)
            dates = ("PMID", pmid, mention.pmid), ("year", year, mention.year)
            listing.unreadable.update(what for what, cell, value in dates if cell and not value)
            if not needs_disease:
                name = row[at[0]].strip() if clean(row[at[0]]) else circrna
                listing.typed.append(Typed(name, headings, [row[i] for i in kept]))
    if not listing.records:
        raise nothing_usable(grid.name, listing.dropped)
    return listing


def _other_columns(layout: Layout, header: list[str]) -> tuple[list[int], tuple[str, ...]]:
    """Return the columns but that of the names, and their headings."""
    kept = [at for at in range(layout.width) if at != layout.columns.get("circrna")]
    return kept, tuple("".join(header[at : at + 1]).strip() or f"column {at + 1}" for at in kept)


def nothing_usable(file: str, dropped: Counter[str], hint: str = "") -> DataError:
    """Return the error for a list that has no row left."""
    reasons = ", ".join(f"{count} {why}" for why, count in dropped.items())
    if dropped[NOT_HUMAN]:
        hint += " --all-species keeps other species."
    if dropped[NO_POSITION]:
        hint += " A position needs a human chromosome, and a start and an end with all digits."
    rest = f"no usable row ({reasons})" if reasons else "a header but no rows"
    return DataError(f"{file} has {rest}.{hint}")


def _padded(row: list[str], width: int, grid: Sheet, index: int) -> list[str]:
    if len(row) > width and "".join(row[width:]).strip():
        raise DataError(
            f"{grid.place(index)} has {len(row)} fields where the header has {width}. "
            "Put quotation marks around a name that holds the separator."
        )
    return row + [""] * max(width + 1 - len(row), 1)


def _took(grid: Sheet, layout: Layout) -> str:
    header = grid.rows[layout.start - 1] if layout.start else []
    roles = [*layout.columns.items(), *(("alias", at) for at in layout.aliases)]
    parts = []
    for role, at in sorted(roles, key=lambda item: item[1]):
        heading = clean("".join(header[at : at + 1]))
        what = "names" if role == "circrna" else role.replace("_", " ")
        same = heading.casefold() == what.casefold()
        parts.append(
            what if same else f"{what} from {repr(heading) if heading else f'column {at + 1}'}"
        )
    return ", ".join([f"sheet {grid.sheet}", *parts] if grid.sheet else parts)
