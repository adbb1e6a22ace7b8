"""A diagnosis as data, and as tables."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from cdabench.records.schema import Record
from cdabench.stats import Estimate
from cdabench.workflows.diagnose.groups import LinkGroup
from cdabench.workflows.diagnose.remedies import Remedies

if TYPE_CHECKING:
    import pandas as pd


class Figure(NamedTuple):
    """A group's ``matched_auc``. A group of too few links has no ``test``."""

    value: float
    test: Estimate | None


@dataclass(frozen=True)
class GroupResult:
    """``links`` counts the group's matched test links, and ``ties`` is a share of their matches."""

    links: int
    ties: float | None
    own: Figure
    leader: Figure | None


@dataclass(frozen=True, eq=False)
class Measured:
    """All that a diagnosis measures.

    Attributes:
        leader: the best other model on the run's board, if there is one.
        shortcuts: for each trait, the means of the fields of ``Explained``.
        auc_ties: the share of the comparisons of plain AUC that are ties.
        links: a row for each test link of each fold.
    """

    run: Record
    leader: Record | None
    shortcuts: dict[str, dict[str, float | None]]
    auc_ties: float
    groups: dict[LinkGroup, GroupResult]
    remedies: Remedies
    links: pd.DataFrame


def group_rows(found: Measured) -> list[dict[str, Any]]:
    """Return a flat row for each group."""
    rows = []
    for group, result in found.groups.items():
        row = {"by": group.by, "group": group.name, "links": result.links, "ties": result.ties}
        for prefix, figure in (("", result.own), ("leader_", result.leader)):
            row[f"{prefix}matched_auc"] = figure and figure.value
            row |= _interval(prefix, figure.test if figure else None)
        rows.append(row)
    return rows


def input_rows(found: Measured) -> list[dict[str, Any]]:
    """Return a flat row for each input."""
    return [
        {"input": name, "used": name in found.run.model.inputs, "gain": value}
        | _interval("", test)
        | {"p": test and test.p}
        for name, value, test in found.remedies.gains
    ]


def _interval(prefix: str, test: Estimate | None) -> dict[str, float | None]:
    return {
        f"{prefix}low": test.low if test else None,
        f"{prefix}high": test.high if test else None,
    }
