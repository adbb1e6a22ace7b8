"""ROC, precision-recall and training curves."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cdabench.reports.board import Row
from cdabench.reports.figures import style
from cdabench.reports.figures.layout import key_entry, key_of, sheet, side_by_side
from cdabench.reports.labels import heading
from cdabench.reports.provisos import provisos
from cdabench.stats import chance
from cdabench.text import cell

_ALL_NAMED = 10


def roc_figure(
    rows: Sequence[Row], names: Mapping[str, str] | None = None, main: str | None = None
) -> Figure | None:
    """Draw each run's mean ROC curve. ``names`` replaces labels in the key.

    Of many runs the key names only the highest, and the one with the label ``main``.
    """
    titles = "False-positive rate", "True-positive rate"
    return _figure(rows, names or {}, main, "roc", "auc", titles, (0, 1))


def pr_figure(
    rows: Sequence[Row], names: Mapping[str, str] | None = None, main: str | None = None
) -> Figure | None:
    """Draw each run's mean precision-recall curve. Chance is the share of links in the pairs."""
    level = chance(rows[0].record, "aupr") if rows else 0
    return _figure(rows, names or {}, main, "pr", "aupr", ("Recall", "Precision"), (level, level))


@style.styled
def _figure(
    rows: Sequence[Row],
    names: Mapping[str, str],
    main: str | None,
    curve: str,
    area: str,
    titles: tuple[str, str],
    diagonal: tuple[float, float],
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
        models = sorted(models, key=lambda record: record.label != main)[: len(style.COLOURS)]
    # A suite's own order gives a run one colour in all figures of its section.
    order = {label: place for place, label in enumerate(names)}
    models.sort(key=lambda record: order.get(record.label, 0))
    named = [*models, *controls[:1]]
    looks = [*style.looks(len(models)), style.CONTROL][: len(named)]
    others = [record for record in records if record.id not in {run.id for run in named}]
    key = key_of((f"{names.get(r.label, r.label)} ({cell(r.mean(area))})" for r in named), looks)
    if others:
        kind = "other controls" if all(r.model.control for r in others) else "other runs"
        key.append(key_entry(f"{kind} ({len(others)})", color=style.PALE, lw=0.7))

    figure, (axes,) = sheet(3.5, key=key, notes=provisos(records))
    axes.plot((0, 1), diagonal, **style.FAINT_CHANCE)
    faint = [_points(record.curves[curve]) for record in others]
    axes.add_collection(LineCollection(faint, colors=style.PALE, linewidths=0.7))
    for record, look in zip(named[::-1], looks[::-1], strict=True):
        axes.plot(*np.transpose(_points(record.curves[curve])), **look, clip_on=False)
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel=titles[0], ylabel=titles[1])
    return figure


def _points(values: list[float]) -> list[tuple[float, float]]:
    return list(zip(np.linspace(0, 1, len(values)).tolist(), values, strict=True))


@style.styled
def training_figure(named: Sequence[tuple[str, Row]], curves: Sequence[str]) -> Figure | None:
    """Draw the ``curves`` that runs gave to ``view.log``: a line for each fold of one repeat."""
    logged = [(name, row.record) for name, row in named if any(x.log for x in row.record.folds)]
    if not logged or not curves:
        return None
    looks: list[style.Look] = [look | {"lw": 0.9} for look in style.looks(len(logged))]
    key = key_of((name for name, _ in logged), looks)
    notes = provisos(record for _, record in logged)
    figure, panels = side_by_side(list(map(heading, curves)), "Step", key, notes)
    for axes, curve in zip(panels, curves, strict=True):
        for (_, record), look in zip(logged, looks, strict=True):
            for points in (fold.log.get(curve) for fold in record.folds if fold.repeat == 0):
                if points:
                    alone = "." if len(points) == 1 else ""
                    axes.plot(*np.array(points, dtype=float).T, marker=alone, **look)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    return figure
