"""A ranked list, with all that a reader needs to judge it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from cdabench.workflows.predict.backtest import Expectation
from cdabench.workflows.predict.confirmation import Confirmation, Report
from cdabench.workflows.predict.neighbourhood import Neighbour
from cdabench.workflows.predict.user_table import Value

if TYPE_CHECKING:
    import pandas as pd

NEAREST_IN_TABLE = 3
type Row = dict[str, Value]


class ListEntry(NamedTuple):
    """A circRNA of the user's list: its name there, its position, and the user's other cells.

    Attributes:
        dataset_name: what the dataset calls it, if the dataset has it.
        significant: by the user's adjusted p-value; ``None`` if no such column is used.
        direction: ``up`` or ``down`` by the user's table, or empty.
    """

    input: str
    position: str
    cells: list[tuple[str, Value]]
    dataset_name: str
    significant: bool | None
    direction: str


class Candidate(NamedTuple):
    """An unknown pair. ``tied`` counts the pairs that share its rank, itself included.

    Attributes:
        circrna: the user's name for it, or else the dataset's.
        known_links: the number of its circRNA's links, which says how well studied that is.
        other_junctions: the host gene's circRNAs that were ranked and are not listed, best first.
        pmids: the papers of its reports and of its reasons.
        conflict: whether a reason's direction is opposite to the user's; ``None`` if no
            directions could be compared.
    """

    rank: int
    tied: int
    circrna: str
    host_gene: str
    disease: str
    score: float
    confirmed: bool | None
    reports: list[Report]
    nearest: list[Neighbour]
    circbase: str
    known_links: int
    reasons: list[str]
    entry: ListEntry | None
    other_junctions: list[str]
    pmids: list[int]
    conflict: bool | None

    @property
    def place(self) -> str:
        """The rank, with ``=`` after it if it is shared."""
        return f"{self.rank}=" if self.tied > 1 else str(self.rank)


class Known(NamedTuple):
    """A positive control: a pair that is a link of the dataset, or may be one.

    Attributes:
        pmid: the link's earliest paper, or 0.
        may_be: the link that the pair may restate, and how. It is empty for a link itself.
    """

    circrna: str
    disease: str
    pmid: int
    entry: ListEntry | None
    may_be: str
    host_gene: str
    circbase: str


class Share(NamedTuple):
    """The expected number of a ranking's first ``top`` pairs that other databases report."""

    ranking: str
    top: int
    confirmed: float
    share: float
    outside_family: float


@dataclass(frozen=True, eq=False)
class Prediction:
    """The candidates, best first, the confirmed shares, and ``notes`` in plain words.

    Attributes:
        expectations: how the model did on links that were hidden from it.
        known: the positive controls, which are not ranked.
        unresolved: the names of the user's list that neither the dataset nor a table knows.
        key_columns: the places among the user's cells of those that are shown first.
        diseases: the diseases that were asked for, each of which has a list of its own.
    """

    candidates: list[Candidate]
    shares: list[Share]
    confirmation: Confirmation
    notes: list[str]
    expectations: list[Expectation] = field(default_factory=list)
    known: list[Known] = field(default_factory=list)
    unresolved: list[str] = field(default_factory=list)
    key_columns: list[int] = field(default_factory=list)
    diseases: list[str] = field(default_factory=list)

    def rows(self) -> list[Row]:
        """Return the candidates as flat rows, with the user's own columns last."""
        rows: list[Row] = [
            {
                "rank": candidate.rank,
                "tied": candidate.tied,
                "circrna": candidate.circrna,
                "host_gene": candidate.host_gene,
                "disease": candidate.disease,
                "score": candidate.score,
                "confirmed": candidate.confirmed,
                "reported_by": "; ".join(map(str, candidate.reports)),
                "not_checked": "; ".join(self.confirmation.unchecked),
                "nearest_links": "; ".join(map(str, candidate.nearest[:NEAREST_IN_TABLE])),
                "known_links": candidate.known_links,
                "reasons": "; ".join(candidate.reasons),
                "circbase": candidate.circbase,
                "other_junctions": "; ".join(candidate.other_junctions),
                "pmids": "; ".join(map(str, candidate.pmids)),
            }
            for candidate in self.candidates
        ]
        for row, candidate in zip(rows, self.candidates, strict=True):
            if candidate.entry:
                row["direction_conflict"] = candidate.conflict
        return _with_entries(rows, [x.entry for x in self.candidates if x.entry])

    def known_rows(self) -> list[Row]:
        """Return the positive controls as flat rows."""
        rows: list[Row] = [
            {
                "circrna": link.circrna,
                "disease": link.disease,
                "pmid": link.pmid or None,
                "may_be": link.may_be,
                "host_gene": link.host_gene,
                "circbase": link.circbase,
            }
            for link in self.known
        ]
        return _with_entries(rows, [link.entry for link in self.known if link.entry])

    def frame(self) -> pd.DataFrame:
        """Return the rows as a DataFrame, with all else that is told of them in its ``attrs``."""
        import pandas as pd

        frame = pd.DataFrame(self.rows())
        flags = frame.columns.intersection(["confirmed", "is_significant", "direction_conflict"])
        frame = frame.astype(dict.fromkeys(flags, "boolean"))
        frame.attrs = {
            "shares": [share._asdict() for share in self.shares],
            "notes": self.notes,
            "expectations": [expectation._asdict() for expectation in self.expectations],
            "known": self.known_rows(),
            "unresolved": self.unresolved,
        }
        return frame


def _with_entries(rows: list[Row], entries: Sequence[ListEntry]) -> list[Row]:
    if not entries:
        return rows
    rows = [
        row
        | {
            "your_direction": entry.direction,
            "is_significant": entry.significant,
            "dataset_name": entry.dataset_name,
            "position": entry.position,
            "input": entry.input,
        }
        for row, entry in zip(rows, entries, strict=True)
    ]
    headings = _unclashed((heading for heading, _ in entries[0].cells), rows[0])
    return [
        row | {heading: value for heading, (_, value) in zip(headings, entry.cells, strict=True)}
        for row, entry in zip(rows, entries, strict=True)
    ]


def _unclashed(headings: Iterable[str], ours: Iterable[str]) -> list[str]:
    """Put ``input_`` before a user's heading for as long as another column has it."""
    taken, found = set(ours), []
    for heading in headings:
        while heading.casefold() in taken:
            heading = f"input_{heading}"
        taken.add(heading.casefold())
        found.append(heading)
    return found
