"""The one figure that sums up the benchmark: what papers report, and what holds on new papers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cdabench.errors import InputError
from cdabench.files import PathLike
from cdabench.records.schema import Record
from cdabench.reports.board import Row, Table
from cdabench.reports.figures import style
from cdabench.reports.figures.intervals import draw_intervals, measured, verdict_key
from cdabench.reports.figures.layout import Rows, key_entry, sheet
from cdabench.reports.figures.published import (
    MEASURED,
    Mark,
    ceiling_key,
    draw_ceiling,
    draw_gaps,
    published_key,
)
from cdabench.reports.figures.saving import save_figure
from cdabench.reports.published import AUC_KINDS, claim
from cdabench.reports.words import caveats
from cdabench.text import cell

_CORRECTED = "Verdicts allow for the number of models, and intervals do not."
_SHORTCUT = "null-orphan"
_SHORTCUT_LINE: dict[str, Any] = {"color": style.GREEN, "lw": 1.3, "zorder": 1}


@style.styled
def headline_figure(
    tables: Sequence[Table],
    *,
    papers: tuple[str, str] = ("circr2disease", "5fold"),
    skill: tuple[str, str] = ("circr2disease-v2", "by-study"),
) -> Figure:
    """Draw published and measured AUC on one table, beside ``matched_auc`` on another.

    ``papers`` and ``skill`` each name a dataset and a protocol.
    """
    left, right = _find(tables, *papers), _find(tables, *skill)
    models = _labels(measured(right.models), [x for x in left.models if not x.record.model.changed])
    controls = _labels(measured(right.controls), left.controls)
    rows = Rows(models, controls)
    y = dict(zip([*models, *controls], rows.y, strict=True))
    shown = (row.record for row in left.rows if row.record.label in y)
    ours = {each.label: auc for each in shown if (auc := each.mean("auc")) is not None}
    pairs = [
        (ours[row.record.label], mark)
        for row in left.models
        if row.record.label in ours and (mark := _published_auc(row.record, y[row.record.label]))
    ]
    tested = measured(right.rows)
    key = [key_entry("measured here", **MEASURED), *published_key(m.comparable for _, m in pairs)]
    if _SHORTCUT in ours:
        key.append(key_entry(f"{_SHORTCUT}, which learns nothing", **_SHORTCUT_LINE))
    figure, (first, second) = sheet(
        rows.height,
        left=rows.margin,
        top=0.5,
        width=rows.margin + 7,
        panels=2,
        key=[*key, *ceiling_key(left), *verdict_key(tested)],
        notes=[_CORRECTED, *caveats(tested)],
    )
    rows.draw(first, second)
    if _SHORTCUT in ours:
        first.axvline(ours[_SHORTCUT], **_SHORTCUT_LINE)
    draw_ceiling(first, left)
    draw_gaps(first, pairs)
    first.plot(list(ours.values()), [y[label] for label in ours], **MEASURED)
    first.set(xlim=(min(first.get_xlim()[0], 0.5), 1), xlabel="AUC")
    draw_intervals(second, [(row, y[row.record.label]) for row in tested])
    _title(first, "Published against measured", left)
    _title(second, "Skill against chance", right)
    return figure


def write_headline(tables: Sequence[Table], output: PathLike) -> Path:
    """Write :func:`headline_figure` of the official tables to an SVG, PDF or PNG file."""
    return save_figure(headline_figure(tables), output)


def _find(tables: Sequence[Table], dataset: str, protocol: str) -> Table:
    found = [t for t in tables if (t.dataset.name, t.split.protocol) == (dataset, protocol)]
    if not any(table.rows for table in found):
        raise InputError(f"The headline figure needs finished runs on {dataset} under {protocol}.")
    return max(found, key=lambda table: len(table.rows))


def _labels(*groups: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(row.record.label for rows in groups for row in rows))


def _published_auc(record: Record, y: float) -> Mark | None:
    paper = claim(record)
    if paper is None or paper.headline not in AUC_KINDS:
        return None
    # The axis shows our `auc`, so a paper's other kind of AUC is not comparable with it.
    return Mark(paper.metrics[paper.headline], y, not paper.obstacle and paper.headline == "auc")


def _title(axes: Axes, text: str, table: Table) -> None:
    axes.set_title(text, loc="left", y=1, pad=18)
    where = cell(table.title)
    axes.annotate(
        where, (0, 1), (0, 6), "axes fraction", textcoords="offset points", color=style.GREY
    )
