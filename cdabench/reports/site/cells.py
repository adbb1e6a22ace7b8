"""What a page needs to draw marks in a table's cells, and to filter its rows."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from cdabench.records.schema import Record
from cdabench.reports import words
from cdabench.reports.board import ABOVE, BELOW, Row, Table
from cdabench.stats.inference import CHANCE


@dataclass(frozen=True)
class Scale:
    """A scale across a cell, which always holds chance."""

    ticks: tuple[float, ...]

    @classmethod
    def over(cls, values: Iterable[float]) -> Self:
        """Choose a few round ticks that span the values."""
        known = [CHANCE - 0.05, CHANCE + 0.05, *values]
        low, high = min(known) - CHANCE, max(known) - CHANCE
        step = next((x for x in (0.05, 0.1) if high - low <= 6 * x), 0.25)
        steps = range(math.floor(round(low / step, 6)), math.ceil(round(high / step, 6)) + 1)
        return cls(tuple(round(CHANCE + step * each, 2) for each in steps))

    @classmethod
    def of_intervals(cls, rows: Iterable[Row]) -> Self:
        """Span the intervals of some runs."""
        estimates = [row.estimate for row in rows if row.estimate]
        return cls.over(end for each in estimates for end in (each.low, each.high))

    def at(self, value: float) -> str:
        """Return a value's place."""
        return f"{(value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.1%}"


def tone(row: Row) -> str:
    """Name the look of a verdict."""
    return (
        "skill" if row.skill else {ABOVE: "above", BELOW: "below"}.get(row.verdict or "", "level")
    )


def tags(run: Row | Record) -> dict[str, list[str]]:
    """Return, by facet, the phrases that find a finished row or a run that was left out."""
    if isinstance(run, Record):
        return {"kind": ["left out"], "verdict": [run.status]}
    model = run.record.model
    verdicts = (words.verdict(run) if not run.unbeaten else None, ABOVE * (run.verdict == ABOVE))
    return {
        "kind": ["control" if model.control else "model"],
        "verdict": list(dict.fromkeys(filter(None, verdicts))),
        "inputs": list(model.shown_inputs) or ["no side inputs"],
        "source": ["official" if run.official else "own"],
    }


def facets(table: Table) -> list[tuple[str, str]]:
    """Return each facet and phrase of a board. The usual ones count even where no row has them."""
    found = {
        "kind": ["model", "control", "left out"],
        "verdict": ["shows skill", ABOVE],
        "inputs": ["no side inputs"],
        "source": ["official", "own"],
    }
    runs: list[Row | Record] = [*table.rows, *table.left_out]
    for run in runs:
        for facet, phrases in tags(run).items():
            found[facet] += phrases
    return [(facet, each) for facet, phrases in found.items() for each in dict.fromkeys(phrases)]
