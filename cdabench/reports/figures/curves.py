"""ROC and precision-recall curves."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from cdabench.reports.board import Row
from cdabench.reports.figures import style
from cdabench.reports.figures.layout import key_entry, sheet
from cdabench.text import cell

_COLOURS = (style.BLUE, style.VERMILION, style.GREEN, style.PURPLE, style.ORANGE, style.SKY)
_DASHES = ("-", (0, (5, 1.5)), (0, (5, 1.2, 1, 1.2)), (0, (2.5, 1)), (0, (8, 1.5, 2.5, 1.5)))
_ALL_NAMED = 10


def roc_figure(rows: Sequence[Row]) -> Figure | None:
    """Draw each run's mean ROC curve."""
    return _figure(rows, "roc", "auc", ("False-positive rate", "True-positive rate"), (0, 1))


def pr_figure(rows: Sequence[Row]) -> Figure | None:
    """Draw each run's mean precision-recall curve. Negatives are 1:1, so chance is 0.5."""
    return _figure(rows, "pr", "aupr", ("Recall", "Precision"), (0.5, 0.5))


@style.styled
def _figure(
    rows: Sequence[Row], curve: str, area: str, names: tuple[str, str], chance: tuple[float, float]
) -> Figure | None:
    # Both figures order by auc, so that a run has one colour in the two.
    records = sorted(
        (row.record for row in rows if row.record.curves.get(curve)),
        key=lambda record: -(record.mean("auc") or 0),
    )
    if not records:
        return None
    models = [record for record in records if not record.model.control]
    controls = [record for record in records if record.model.control]
    if len(models) > _ALL_NAMED:
        models = models[: len(_COLOURS)]
    looks: dict[str, dict[str, Any]] = {
        record.id: {"color": colour, "ls": dashes, "lw": 1.5}
        for record, colour, dashes in zip(models, cycle(_COLOURS), cycle(_DASHES), strict=False)
    }
    looks |= {each.id: {"color": style.INK, "ls": (0, (1, 1)), "lw": 1.5} for each in controls[:1]}
    named = [*models, *controls[:1]]
    others = [record for record in records if record.id not in looks]
    key = [key_entry(f"{r.label} ({cell(r.mean(area))})", **looks[r.id]) for r in named]
    if others:
        kind = "other controls" if all(r.model.control for r in others) else "other runs"
        key.append(key_entry(f"{kind} ({len(others)})", color=style.PALE, lw=0.7))

    figure, (axes,) = sheet(3.5, key=key)
    axes.plot((0, 1), chance, color=style.GREY, lw=0.6, ls=(0, (6, 4)))
    faint = [_points(record.curves[curve]) for record in others]
    axes.add_collection(LineCollection(faint, colors=style.PALE, linewidths=0.7))
    for record in reversed(named):
        axes.plot(*np.transpose(_points(record.curves[curve])), **looks[record.id], clip_on=False)
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel=names[0], ylabel=names[1])
    return figure


def _points(values: list[float]) -> list[tuple[float, float]]:
    return list(zip(np.linspace(0, 1, len(values)).tolist(), values, strict=True))
