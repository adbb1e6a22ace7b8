"""A list of pairs as records."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from cdabench.data.reading.cells import clean, is_human, parse_number, parse_pmid, parse_year
from cdabench.data.reading.columns import Layout
from cdabench.data.reading.options import ReadOptions
from cdabench.data.reading.sheet import Sheet
from cdabench.errors import DataError

_FIELDS = ("circrna", "disease", "pmid", "year", "host_gene", "sequence", "species", "label")
UNKNOWN_LAST = 10**9


class Mention(NamedTuple):
    """One report of a link. A missing value is empty or 0."""

    circrna: str
    disease: str = ""
    aliases: str = ""
    pmid: int = 0
    year: int = 0
    host_gene: str = ""
    sequence: str = ""

    @property
    def date(self) -> tuple[int, int]:
        """Sorts reports from the earliest, with undated ones last."""
        return self.year or UNKNOWN_LAST, self.pmid or UNKNOWN_LAST


@dataclass(frozen=True)
class Listing:
    """The records of ``rows`` rows, what was ``dropped`` and why, and ``unreadable`` cells."""

    records: list[Mention]
    rows: int
    dropped: Counter[str]
    unreadable: Counter[str]


def read_listing(grid: Sheet, layout: Layout, options: ReadOptions) -> Listing:
    """Read the rows below the header. Those that cannot be links are counted by reason."""
    listing = Listing([], len(grid.rows) - layout.start, Counter(), Counter())
    # A role without a column reads the empty cell that is appended to each row.
    at = [layout.columns.get(role, -1) for role in _FIELDS]
    header = grid.rows[layout.start - 1] if layout.start else None
    labels = {clean(row[at[-1]]) for row in grid.rows[layout.start :] if 0 <= at[-1] < len(row)}
    zeros = _negative_labels(labels)
    needs_disease = "disease" in layout.columns
    for index in range(layout.start, len(grid.rows)):
        if (row := grid.rows[index]) == header:
            listing.dropped["repeated header"] += 1
            continue
        row = _padded(row, layout.width, grid, index)
        circrna, disease, pmid, year, gene, sequence, species, label = [clean(row[i]) for i in at]
        aliases = [text for i in layout.aliases if (text := clean(row[i]))]
        if not circrna and aliases:
            circrna = aliases.pop(0)
        if not circrna or (needs_disease and not disease):
            listing.dropped["no disease" if circrna else "no circRNA"] += 1
        elif species and not options.all_species and not is_human(species):
            listing.dropped["not human"] += 1
        elif label in zeros:
            listing.dropped["labelled as no link"] += 1
        else:
            dates = parse_pmid(pmid), parse_year(year)
            if pmid and not dates[0]:
                listing.unreadable["PMID"] += 1
            if year and not dates[1]:
                listing.unreadable["year"] += 1
            bases = sequence.upper().replace(" ", "").replace("U", "T")
            listing.records.append(
                Mention(circrna, disease, "/".join(aliases), *dates, gene.upper(), bases)
            )
    if not listing.records:
        reasons = ", ".join(f"{count} {why}" for why, count in listing.dropped.items())
        hint = " --all-species keeps other species." if listing.dropped["not human"] else ""
        rest = f"no usable row ({reasons})" if reasons else "a header but no rows"
        raise DataError(f"{grid.name} has {rest}.{hint}")
    return listing


def _padded(row: list[str], width: int, grid: Sheet, index: int) -> list[str]:
    if len(row) > width and "".join(row[width:]).strip():
        raise DataError(
            f"{grid.place(index)} has {len(row)} fields where the header has {width}. "
            "Put quotation marks around a name that holds the separator."
        )
    return row + [""] * max(width + 1 - len(row), 1)


def _negative_labels(labels: set[str]) -> set[str]:
    """Files made for classifiers list negatives too. A column of anything else is no label."""
    words = {"yes": 1.0, "positive": 1.0, "no": 0.0, "negative": 0.0}
    values = {each: words.get(each.casefold(), parse_number(each)) for each in labels if each}
    binary = set(values.values()) <= {1, 0, -1}
    return {label for label, value in values.items() if binary and value != 1}
