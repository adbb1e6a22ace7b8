"""What a page needs to draw marks in a table's cells, and to filter its rows."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from cdabench.metrics.values import RANKING_METRIC
from cdabench.records.schema import Record
from cdabench.reports import provisos
from cdabench.reports.board import ABOVE, BELOW, Board, Row
from cdabench.stats import CHANCE

IMPLEMENTATIONS = {
    "authors' code": "rewritten",
    "paper": "from the paper",
    "reconstructed": "partly inferred",
}
"""A model's fidelity in words that do not suggest that its authors' own program ran."""
_PHRASES = {
    "skill": "shows skill",
    "level": "cannot be told from chance",
    "below": BELOW,
    "unranked": provisos.UNRANKED,
}
"""The phrase that finds the rows of a tone."""


@dataclass(frozen=True)
class Scale:
    """A scale across a cell, which always holds chance."""

    ticks: tuple[float, ...]

    @classmethod
    def over(cls, values: Iterable[float]) -> Self:
        """Choose a few round ticks that span the values."""
        known = [CHANCE - 0.05, CHANCE + 0.05, *values]
        low = min(known) - CHANCE
        high = max(known) - CHANCE
        step = next((x for x in (0.05, 0.1) if high - low <= 6 * x), 0.25)
        steps = range(math.floor(round(low / step, 6)), math.ceil(round(high / step, 6)) + 1)
        return cls(tuple(round(CHANCE + step * count, 2) for count in steps))

    @classmethod
    def of_intervals(cls, rows: Iterable[Row]) -> Self:
        """Span the intervals of some runs."""
        return cls.over(end for row in rows for end in row.spread(RANKING_METRIC) or ())

    def at(self, value: float) -> str:
        """Return a value's place."""
        return f"{(value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.1%}"


def tags(run: Row | Record) -> dict[str, list[str]]:
    """Return, by facet, the phrases that find a finished row or a run that was left out."""
    if isinstance(run, Record):
        return {"kind": ["left out"], "verdict": [run.status]}
    model = run.record.model
    verdicts = [_PHRASES.get(run.tone) if run.verdict or model.allowed_inputs else None]
    if run.verdict == ABOVE:
        verdicts.append(ABOVE)
    return {
        "kind": ["control" if model.control else "model"],
        "verdict": list(dict.fromkeys(filter(None, verdicts))),
        "inputs": list(model.shown_inputs) or ["no side inputs"],
        "source": [run.source],
        "proviso": [provisos.UNVERIFIED] if model.unverified else [],
    }


def facets(board: Board) -> list[tuple[str, str]]:
    """Return each facet and phrase of a board. The usual ones count even where no row has them."""
    found = {
        "kind": ["model", "control", "left out"],
        "verdict": ["shows skill", ABOVE],
        "inputs": ["no side inputs"],
        "source": ["official", "own"],
        "proviso": [provisos.UNVERIFIED],
    }
    runs: list[Row | Record] = [*board.rows, *board.left_out]
    for run in runs:
        for facet, phrases in tags(run).items():
            found[facet] += phrases
    return [(facet, text) for facet, phrases in found.items() for text in dict.fromkeys(phrases)]
