"""The figures of a section of a suite's report, with their captions."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from matplotlib.figure import Figure

from cdabench.metrics.values import RANKING_METRIC
from cdabench.reports.board import Row
from cdabench.reports.figures.bars import bars_figure
from cdabench.reports.figures.curves import pr_figure, roc_figure, training_figure
from cdabench.reports.figures.sweeps import heat_figure, is_number, line_figure
from cdabench.reports.suites.report import Panel, Section, in_common

logger = logging.getLogger(__name__)
_SPLIT_AXES = {
    "drop_links": ("Share of links dropped", "Robustness to dropped training links"),
    "negatives": ("Negatives for each link", "Robustness to the ratio of negatives"),
    "folds": ("Folds", "Results by the number of folds"),
    "validation": ("Share for validation", "Results by the share of validation links"),
}
_BANDS = (
    "Bands are one standard deviation over the folds, or the 95% interval of matched AUC. "
    "The dashed line at 0.5 is chance."
)
_NO_CHOICE = "These are test results: they show sensitivity, and must not choose a setting."


@dataclass(frozen=True)
class Drawing:
    """A figure that is yet to be drawn. ``name`` is safe in a path, and unique in its section."""

    name: str
    title: str
    caption: str
    draw: Callable[[], Figure | None]
    main: bool = False


def section_figures(section: Section) -> list[Drawing]:
    """List a section's figures. Unless the suite chooses, sweeps come with nothing else."""
    sweeps = [
        *_robustness(section),
        *(each for panel in section.panels for each in _sweeps(section, panel)),
    ]
    kinds = section.figures
    if kinds is None:
        kinds = ("sweep",) if sweeps else ("bars", "roc", "pr")
    found = []
    for kind in kinds:
        if kind == "sweep":
            drawn = sweeps
        else:
            drawn = [x for panel in section.panels if panel.rows for x in _of(kind, section, panel)]
        if section.figures and not drawn and any(panel.rows for panel in section.panels):
            logger.warning("%s has no %s figure: %s.", section.title, kind, _NEEDS[kind])
        found += drawn
    names = [each.name for each in found]
    return [
        replace(
            each,
            name=f"{each.name}-{seen + 1}" if (seen := names[:at].count(each.name)) else each.name,
            main=at == 0,
        )
        for at, each in enumerate(found)
    ]


def _plotted(section: Section, most: int = 3) -> list[str]:
    """The section's first metrics, among which is always the matched AUC, if it has that."""
    first = sorted(section.metrics, key=lambda name: name != RANKING_METRIC)[:most]
    return [name for name in section.metrics if name in first]


def _robustness(section: Section) -> Iterator[Drawing]:
    """A line for each option of the split that varies while the others stay."""
    for axis, (across, title) in _SPLIT_AXES.items():
        groups: dict[object, dict[float, Panel]] = {}
        for panel in (each for each in section.panels if each.rows):
            record = panel.rows[0].record
            options = record.split.options
            value = (
                len(record.folds) // options.repeats if axis == "folds" else getattr(options, axis)
            )
            groups.setdefault(options.model_copy(update={axis: None}), {})[value] = panel
        for panels in (each for each in groups.values() if len(each) > 1):
            series: dict[str, list[tuple[float, Row]]] = {}
            for value, panel in panels.items():
                for name, row in panel.named:
                    series.setdefault(name, []).append((value, row))
            controls = {value: panel.controls for value, panel in panels.items()}
            where = ", ".join(in_common(list(panels.values())))
            draw = partial(line_figure, across, series, controls, _plotted(section))
            yield Drawing(axis.replace("_", "-"), f"{title}, on {where}", _BANDS, draw)


def _sweeps(section: Section, panel: Panel) -> Iterator[Drawing]:
    lines: dict[str, dict[str, list[tuple[float, Row]]]] = {}
    for sweep in panel.sweeps:
        if len(sweep.axes) == 2:
            title = f"{sweep.name} by {' and '.join(sweep.axes)}, on {panel.title}"
            draw = partial(heat_figure, sweep.axes, sweep.points, _plotted(section, 2))
            yield Drawing("heat", title, f"Darker is higher. {_NO_CHOICE}", draw)
        elif len(sweep.points) > 1 and all(is_number(x) for (x,), _ in sweep.points):
            lines.setdefault(sweep.axes[0], {})[sweep.name] = [(x, r) for (x,), r in sweep.points]
    for axis, series in lines.items():
        controls = {x: panel.controls for points in series.values() for x, _ in points}
        draw = partial(line_figure, axis, series, controls, _plotted(section))
        yield Drawing(
            "sweep", f"Results by {axis}, on {panel.title}", f"{_BANDS} {_NO_CHOICE}", draw
        )


def _of(kind: str, section: Section, panel: Panel) -> Iterator[Drawing]:
    for each in _KINDS[kind](section, panel):
        yield replace(each, title=f"{each.title}, on {panel.title}")


def _bars(section: Section, panel: Panel) -> Iterator[Drawing]:
    caption = "The dashed line is chance."
    yield Drawing(
        "bars", "Runs side by side", caption, partial(bars_figure, panel, _plotted(section, 4))
    )


def _curve(name: str, _: Section, panel: Panel) -> Iterator[Drawing]:
    draw, title, area = {
        "roc": (roc_figure, "ROC curves", "AUC"),
        "pr": (pr_figure, "Precision-recall curves", "AUPR"),
    }[name]
    caption = f"Test links against sampled unknown pairs, as a mean over folds, with the {area}."
    names = {row.record.label: called for called, row in panel.named}
    yield Drawing(name, title, caption, partial(draw, [*panel.rows, *panel.controls], names))


def _training(_: Section, panel: Panel) -> Iterator[Drawing]:
    folds = (fold for row in panel.rows for fold in row.record.folds)
    curves = list(dict.fromkeys(name for fold in folds for name in fold.log))
    for at in range(0, len(curves), 3):
        draw = partial(training_figure, panel.named, curves[at : at + 3])
        yield Drawing("training", "Training curves", "Each line is one fold.", draw)


def _stored(name: str, section: Section, panel: Panel) -> Iterator[Drawing]:
    from cdabench.reports.figures.stored import stored_figures

    for title, caption, draw in stored_figures(name, panel, section.workspace):
        yield Drawing(name, title, caption, draw)


_KINDS: dict[str, Callable[[Section, Panel], Iterator[Drawing]]] = {
    "bars": _bars,
    "training": _training,
    **{name: partial(_curve, name) for name in ("roc", "pr")},
    **{name: partial(_stored, name) for name in ("recall", "diseases", "embeddings")},
}
_NEEDS = {
    "sweep": "it needs a list of numbers for a parameter or an option of the split",
    "training": "no model called view.log",
    "embeddings": "no run in the workspace gave view.keep a vector for each circRNA or disease",
    **dict.fromkeys(("recall", "diseases"), "the workspace has no scores of its runs"),
}
