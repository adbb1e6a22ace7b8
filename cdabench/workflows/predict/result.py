"""A ranked list, with all that a reader needs to judge it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from cdabench.workflows.predict.confirmation import Confirmation, Report
from cdabench.workflows.predict.neighbourhood import Neighbour

if TYPE_CHECKING:
    import pandas as pd

NEAREST_IN_TABLE = 3


class Candidate(NamedTuple):
    """An unknown pair. ``tied`` counts the pairs that share its rank, itself included."""

    rank: int
    tied: int
    circrna: str
    host_gene: str
    disease: str
    score: float
    confirmed: bool | None
    reports: list[Report]
    nearest: list[Neighbour]


class Share(NamedTuple):
    """The expected number of a ranking's first ``top`` pairs that other databases report."""

    ranking: str
    top: int
    confirmed: float
    share: float
    outside_family: float


@dataclass(frozen=True, eq=False)
class Prediction:
    """The candidates, best first, the confirmed shares, and ``notes`` in plain words."""

    candidates: list[Candidate]
    shares: list[Share]
    confirmation: Confirmation
    notes: list[str]

    def rows(self) -> list[dict[str, str | float | None]]:
        """Return the candidates as flat rows."""
        return [
            {
                "rank": each.rank,
                "tied": each.tied,
                "circrna": each.circrna,
                "host_gene": each.host_gene,
                "disease": each.disease,
                "score": each.score,
                "confirmed": each.confirmed,
                "reported_by": "; ".join(map(str, each.reports)),
                "not_checked": "; ".join(self.confirmation.unchecked),
                "nearest_links": "; ".join(map(str, each.nearest[:NEAREST_IN_TABLE])),
            }
            for each in self.candidates
        ]

    def frame(self) -> pd.DataFrame:
        """Return the rows as a DataFrame, with ``shares`` and ``notes`` in its ``attrs``."""
        import pandas as pd

        frame = pd.DataFrame(self.rows()).astype({"confirmed": "boolean"})
        frame.attrs = {"shares": [each._asdict() for each in self.shares], "notes": self.notes}
        return frame
