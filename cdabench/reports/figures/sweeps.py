"""Results against one setting, as lines, and against two, as heat maps."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from cdabench.reports.board import Row
from cdabench.reports.figures import style
from cdabench.reports.figures.layout import key_entry, key_of, sheet, side_by_side, widest
from cdabench.reports.labels import heading, is_auc, shown
from cdabench.reports.provisos import provisos
from cdabench.stats import CHANCE
from cdabench.text import cell

type Points = Sequence[tuple[float, Row]]
_CELL_WIDTH = 0.5
_CELL_HEIGHT = 0.32
_LEAST_RANGE = 0.1
"""The colours of a heat map span at least this, so that noise does not look like a pattern."""


def is_number(value: Any) -> bool:
    """Whether a setting has a place on an axis."""
    return isinstance(value, int | float) and not isinstance(value, bool)


@style.styled
def line_figure(
    across: str,
    series: Mapping[str, Points],
    controls: Mapping[float, Sequence[Row]],
    metrics: Sequence[str],
) -> Figure | None:
    """Draw each metric against a setting, with the highest control at each of its values."""
    places = sorted({x for points in series.values() for x, _ in points})
    if len(places) < 2:
        return None
    looks = style.looks(len(series), marked=True)
    key = key_of(series, looks)
    if any(controls.values()):
        key.append(key_entry("highest control", **style.CONTROL))
    notes = provisos(row.record for points in series.values() for _, row in points)
    figure, panels = side_by_side(list(map(heading, metrics)), across, key, notes)
    for axes, metric in zip(panels, metrics, strict=True):
        for points, look in zip(series.values(), looks, strict=True):
            ordered = sorted(points, key=lambda point: point[0])
            xs = [x for x, _ in ordered]
            ends = np.array([row.spread(metric) or (np.nan, np.nan) for _, row in ordered])
            axes.fill_between(xs, ends[:, 0], ends[:, 1], color=look["color"], alpha=0.13, lw=0)
            axes.plot(xs, [_highest([row], metric) for _, row in ordered], **look)
        axes.plot(places, [_highest(controls.get(x, ()), metric) for x in places], **style.CONTROL)
        if is_auc(metric):
            axes.axhline(CHANCE, **style.FAINT_CHANCE)
        if places[0] > 0 and places[-1] / places[0] >= 8 and _multiplied(places):
            axes.set_xscale("log")
            axes.minorticks_off()
        ticks = places[:: -(-len(places) // 6)]
        axes.set_xticks(ticks, [f"{x:g}" for x in ticks])
    return figure


def _multiplied(places: Sequence[float]) -> bool:
    """Whether values lie more evenly on a logarithmic axis."""
    plain, logarithmic = (np.diff(xs) / np.ptp(xs) for xs in (places, np.log(places)))
    return bool(logarithmic.std() < plain.std())


def _highest(rows: Iterable[Row], metric: str) -> float:
    return max((x for row in rows if (x := row.record.mean(metric)) is not None), default=np.nan)


@style.styled
def heat_figure(
    across: Sequence[str], points: Sequence[tuple[tuple[Any, ...], Row]], metrics: Sequence[str]
) -> Figure | None:
    """Draw each metric over two settings: the first goes up, and the second to the right."""
    if not points:
        return None
    ys, xs = (_ticks([point[side] for point, _ in points]) for side in (0, 1))
    margin = widest(ys) + 0.3
    step = max(_CELL_WIDTH, widest(xs))
    figure, panels = sheet(
        _CELL_HEIGHT * max(len(ys), 3),
        left=margin,
        top=0.3,
        width=margin + (step * len(xs) + 0.3) * len(metrics),
        panels=len(metrics),
        notes=provisos(row.record for _, row in points),
    )
    for axes, metric in zip(panels, metrics, strict=True):
        means = np.full((len(ys), len(xs)), np.nan)
        for (y, x), row in points:
            means[ys.index(shown(y)), xs.index(shown(x))] = _highest([row], metric)
        known = means[np.isfinite(means)].tolist() or [CHANCE]
        middle = (max(known) + min(known)) / 2
        span = max(max(known) - min(known), _LEAST_RANGE)
        shades = (means - middle) / span + 0.5
        axes.pcolormesh(shades, cmap="Blues", vmin=-0.1, vmax=1.1, edgecolors="white", lw=1)
        for (y, x), mean in np.ndenumerate(means):
            ink = "white" if shades[y, x] > 0.62 else style.INK
            axes.text(x + 0.5, y + 0.5, cell(float(mean)), ha="center", va="center", color=ink)
        axes.set_xticks(np.arange(len(xs)) + 0.5, xs)
        axes.set_yticks(np.arange(len(ys)) + 0.5, ys if axes is panels[0] else [""] * len(ys))
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        axes.set_xlabel(across[1])
        axes.set_title(heading(metric), loc="left", y=1)
    panels[0].set_ylabel(across[0])
    return figure


def _ticks(values: list[Any]) -> list[str]:
    return list(
        dict.fromkeys(map(shown, sorted(values) if all(map(is_number, values)) else values))
    )
