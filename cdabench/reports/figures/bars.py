"""The bar chart of a suite's grid."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cdabench.metrics.values import RANKING_METRIC
from cdabench.reports.board import Row
from cdabench.reports.figures import style
from cdabench.reports.figures.layout import Rows, key_entry
from cdabench.reports.figures.published import Mark, draw_published, published_key
from cdabench.reports.labels import heading, is_auc
from cdabench.reports.provisos import provisos
from cdabench.reports.published import Claim
from cdabench.reports.sections import Panel
from cdabench.stats import CHANCE
from cdabench.suites.outline import DEFAULT_METRICS
from cdabench.text import cell

_PANEL = 1.7
_GAP = 0.3
_ROOM_FOR_NUMBERS = 0.45
"""The room at the left of a scale, as a share of its length."""
_LEAST_RANGE = 0.1
"""A scale around chance spans at least this, so that noise does not look like a difference."""
_BARS = {False: "#a9d6f2", True: style.PALE}
"""The colour of a bar, by whether it is a control's."""


@style.styled
def bars_figure(panel: Panel, metrics: Sequence[str] = DEFAULT_METRICS) -> Figure | None:
    """Draw a few metrics of each run and control. A paper's figures get a row of their own."""
    if not panel.rows:
        return None
    lines: list[tuple[str, Row | None, Claim | None]] = []
    for entry in panel.entries:
        if entry.is_run:
            name = entry.name if entry.row else f"{entry.name} ({entry.status})"
            lines.append((name, entry.row, None))
        if entry.published and entry.published.metrics.keys() & set(metrics):
            lines.append((f"{entry.name}, published", None, entry.published))
    controls = panel.best_controls(metrics)
    rows = Rows([name for name, _, _ in lines], [row.label for row in controls])
    runs = list(zip([*(row for _, row, _ in lines), *controls], rows.y, strict=True))
    papers = [(paper, y) for (_, _, paper), y in zip(lines, rows.y, strict=False) if paper]
    key = [key_entry("measured mean", color=_BARS[False], lw=7, solid_capstyle="butt")]
    if spread := spread_words([*panel.rows, *controls], metrics):
        key.append(key_entry(spread, color=style.INK, lw=1))
    key += published_key(not paper.obstacle for paper, _ in papers)
    figure, panels = rows.sheet(
        top=0.3,
        bottom=0.3,
        width=rows.margin + _PANEL * len(metrics),
        panels=len(metrics),
        gap=_GAP,
        key=key,
        notes=provisos(row.record for row in panel.rows),
    )
    for axes, name in zip(panels, metrics, strict=True):
        marks = [Mark(x.metrics[name], y, not x.obstacle) for x, y in papers if name in x.metrics]
        _panel(axes, name, runs, marks)
        axes.set_title(heading(name), loc="left", y=1)
    return figure


def spread_words(rows: Sequence[Row], metrics: Sequence[str]) -> str:
    """Say what the spreads of these runs are, or nothing if they have none."""
    spread = {metric for metric in metrics if any(row.spread(metric) for row in rows)}
    words = ["one standard deviation"] if spread - {RANKING_METRIC} else []
    if RANKING_METRIC in spread:
        words.append("the 95% interval of matched AUC")
    return ", or ".join(words)


def _panel(
    axes: Axes, metric: str, runs: Sequence[tuple[Row | None, float]], marks: Sequence[Mark]
) -> None:
    """Draw one metric. The bars of an AUC start at chance, and the scale fits the values."""
    origin = CHANCE if is_auc(metric) else 0
    drawn = [origin, *(mark.value for mark in marks)]
    numbers = [(mark.value, mark.y, style.VERMILION) for mark in marks]
    for row, y in runs:
        if row and (mean := row.record.mean(metric)) is not None:
            ends = row.spread(metric) or (mean, mean)
            axes.hlines(y, origin, mean, _BARS[row.record.model.control], lw=11, zorder=0.5)
            axes.hlines(y, *ends, style.INK, lw=1)
            drawn += ends
            numbers.append((mean, y, style.INK))
    draw_published(axes, marks)
    if is_auc(metric):
        axes.axvline(CHANCE, **style.CHANCE_LINE)
    low = min(drawn)
    high = max(*drawn, low + _LEAST_RANGE)
    span = high - low
    left = low - span * _ROOM_FOR_NUMBERS
    steps = MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(low, high)
    ticks = [tick for tick in steps if low - 1e-9 <= tick <= high + 1e-9]
    axes.set_xticks(ticks, [f"{round(tick, 3):g}" for tick in ticks], size=style.FONT_SIZE - 1.5)
    axes.set_xlim(left, high + span * 0.04)
    axes.spines["bottom"].set_bounds(low, high)
    for value, y, colour in numbers:
        look = {"color": colour, "size": style.FONT_SIZE - 1.5, "va": "center_baseline"}
        axes.text(left, y, cell(value), look, bbox={"color": "white", "pad": 0.4})
