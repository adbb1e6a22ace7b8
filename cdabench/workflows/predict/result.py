"""A ranked list, with all that a reader needs to judge it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from cdabench.workflows.predict.backtest import Expectation
from cdabench.workflows.predict.confirmation import Confirmation, Report
from cdabench.workflows.predict.neighbourhood import Neighbour

if TYPE_CHECKING:
    import pandas as pd

NEAREST_IN_TABLE = 3
type Value = str | float | None
type Row = dict[str, Value]


class ListEntry(NamedTuple):
    """A circRNA of the user's list: its name there, its position, and the user's other cells."""

    input: str
    position: str
    cells: list[tuple[str, Value]]


class Candidate(NamedTuple):
    """An unknown pair. ``tied`` counts the pairs that share its rank, itself included.

    ``known_links`` counts its circRNA's links, and so says how well studied that is.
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


class Known(NamedTuple):
    """A link that the dataset has for a circRNA of the user's list. ``pmid`` is 0 if unknown."""

    circrna: str
    disease: str
    pmid: int
    entry: ListEntry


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
        known: the links that the user's list has already, which are not ranked.
        unresolved: the names of the user's list that neither the dataset nor a table knows.
    """

    candidates: list[Candidate]
    shares: list[Share]
    confirmation: Confirmation
    notes: list[str]
    expectations: list[Expectation] = field(default_factory=list)
    known: list[Known] = field(default_factory=list)
    unresolved: list[str] = field(default_factory=list)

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
            }
            for candidate in self.candidates
        ]
        return _with_entries(
            rows, [candidate.entry for candidate in self.candidates if candidate.entry]
        )

    def known_rows(self) -> list[Row]:
        """Return the known links as flat rows."""
        rows: list[Row] = [
            {"circrna": link.circrna, "disease": link.disease, "pmid": link.pmid or None}
            for link in self.known
        ]
        return _with_entries(rows, [link.entry for link in self.known])

    def frame(self) -> pd.DataFrame:
        """Return the rows as a DataFrame, with all else that is told of them in its ``attrs``."""
        import pandas as pd

        frame = pd.DataFrame(self.rows()).astype({"confirmed": "boolean"})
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
    taken = [*rows[0], "position", "input"]
    headings = _unclashed((heading for heading, _ in entries[0].cells), taken)
    return [
        row
        | {"position": entry.position, "input": entry.input}
        | {heading: value for heading, (_, value) in zip(headings, entry.cells, strict=True)}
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
