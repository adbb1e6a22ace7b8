"""Which figures a board, or a section of a suite, has, with their titles and captions."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from matplotlib.figure import Figure

from cdabench.importing.loading import load_split
from cdabench.metrics.retrieval import Standing
from cdabench.metrics.values import RANKING_METRIC
from cdabench.records.scores import has_scores, load_kept, load_scores
from cdabench.reports.board import Board, Row
from cdabench.reports.figures import stored
from cdabench.reports.figures.bars import bars_figure, spread_words
from cdabench.reports.figures.curves import pr_figure, roc_figure, training_figure
from cdabench.reports.figures.published import published_figure
from cdabench.reports.figures.skill import intervals_figure, timing_figure
from cdabench.reports.figures.style import COLOURS
from cdabench.reports.figures.sweeps import heat_figure, is_number, line_figure
from cdabench.reports.labels import UniqueNames, is_auc, joined
from cdabench.reports.sections import Panel, Section, in_common

logger = logging.getLogger(__name__)
_SPLIT_AXES = {
    "drop_links": ("Share of links dropped", "Robustness to dropped training links"),
    "negatives": ("Negatives for each link", "Robustness to the ratio of negatives"),
    "folds": ("Folds", "Results by the number of folds"),
    "validation": ("Share for validation", "Results by the share of validation links"),
}
_NO_CHOICE = "These are test results: they show sensitivity, and must not choose a setting."
_MAPS = ("embeddings", "tsne")
_NEEDS = {
    "sweep": "it needs a list of numbers for a parameter or an option of the split",
    "training": "no model called view.log",
    **dict.fromkeys(
        _MAPS, "no run in the workspace gave view.keep a vector for each circRNA or disease"
    ),
    **dict.fromkeys(("recall", "diseases"), "the workspace has no scores of its runs"),
}


@dataclass(frozen=True)
class Drawing:
    """A figure that is yet to be drawn. ``name`` is safe in a path, and unique in its section."""

    name: str
    title: str
    caption: str
    draw: Callable[[], Figure | None]


def board_figures(board: Board) -> Iterator[Drawing]:
    """List a board's figures."""
    caption = (
        "The dashed line is chance. Verdicts are corrected for the number of models, so an "
        "interval can miss the line without showing skill."
    )
    yield Drawing(
        "intervals", "Intervals against chance", caption, partial(intervals_figure, board)
    )
    caption = "The median CPU time of a fit, on whichever machine made the record."
    yield Drawing("time", "Skill against time", caption, partial(timing_figure, board))
    yield from (_curves(kind, board.rows, {}) for kind in ("roc", "pr"))
    caption = (
        "Each paper's figure beside the same metric for cdabench's implementation. A hollow mark "
        "comes from another matrix or protocol, and is not comparable."
    )
    draw = partial(published_figure, board)
    yield Drawing("published", "Published against measured", caption, draw)


def _curves(
    kind: str, rows: Sequence[Row], names: Mapping[str, str], main: str | None = None
) -> Drawing:
    draw, title, area = {
        "roc": (roc_figure, "ROC curves", "AUC"),
        "pr": (pr_figure, "Precision-recall curves", "AUPR"),
    }[kind]
    caption = f"Test links against sampled unknown pairs, as a mean over folds, with the {area}."
    return Drawing(kind, title, caption, partial(draw, rows, names, main))


def section_figures(section: Section) -> list[Drawing]:
    """List a section's figures, the main one first. By default, sweeps come with nothing else."""
    panels = [panel for panel in section.panels if panel.rows]
    sweeps = [*_robustness(section, panels), *(x for p in panels for x in _sweeps(section, p))]
    kinds = section.figures
    if kinds is None:
        kinds = ("sweep",) if sweeps else ("bars", "roc", "pr")
    found = []
    for kind in kinds:
        of_panels = (
            replace(drawing, title=f"{drawing.title}, on {panel.title}")
            for panel in panels
            for drawing in _of_panel(kind, section, panel)
        )
        drawn = sweeps if kind == "sweep" else list(of_panels)
        if panels and not drawn:
            logger.warning("%s has no %s figure: %s.", section.title, kind, _NEEDS[kind])
        found += drawn
    names = UniqueNames()
    return [replace(drawing, name=names.new(drawing.name)) for drawing in found]


def _plotted(section: Section, most: int = 3) -> list[str]:
    """The section's first metrics, among which is always the matched AUC, if it has that."""
    first = sorted(section.metrics, key=lambda name: name != RANKING_METRIC)[:most]
    return [name for name in section.metrics if name in first]


def _bands(section: Section) -> str:
    """Explain the bands and the dashed line of a sweep, as far as it has them."""
    metrics = _plotted(section)
    spread = spread_words(section.rows, metrics)
    sentences = [f"Bands are {spread}."] if spread else []
    if any(map(is_auc, metrics)):
        sentences.append("The dashed line at 0.5 is chance.")
    return " ".join(sentences)


def _robustness(section: Section, panels: Sequence[Panel]) -> Iterator[Drawing]:
    """A line for each option of the split that varies while the others stay."""
    for axis, (across, title) in _SPLIT_AXES.items():
        groups: dict[object, dict[float, Panel]] = defaultdict(dict)
        for panel in panels:
            record = panel.rows[0].record
            options = record.split.options
            folds = len(record.folds) // options.repeats
            value = folds if axis == "folds" else getattr(options, axis)
            groups[options.model_copy(update={axis: None})][value] = panel
        for group in (group for group in groups.values() if len(group) > 1):
            series = defaultdict(list)
            for value, panel in group.items():
                for name, row in panel.named:
                    series[name].append((value, row))
            controls = {value: panel.controls for value, panel in group.items()}
            where = ", ".join(in_common(list(group.values())))
            draw = partial(line_figure, across, series, controls, _plotted(section))
            yield Drawing(axis, f"{title}, on {where}", _bands(section), draw)


def _sweeps(section: Section, panel: Panel) -> Iterator[Drawing]:
    lines: dict[str, dict[str, list[tuple[float, Row]]]] = defaultdict(dict)
    caution = "" if panel.protocol == "development" else f" {_NO_CHOICE}"
    for sweep in panel.sweeps:
        if len(sweep.axes) == 2:
            title = f"{sweep.name} by {' and '.join(sweep.axes)}, on {panel.title}"
            draw = partial(heat_figure, sweep.axes, sweep.points, _plotted(section, 2))
            yield Drawing("heat", title, f"Darker is higher.{caution}", draw)
        elif len(sweep.points) > 1 and all(is_number(x) for (x,), _ in sweep.points):
            lines[sweep.axes[0]][sweep.name] = [(x, row) for (x,), row in sweep.points]
    for axis, series in lines.items():
        controls = {x: panel.controls for points in series.values() for x, _ in points}
        draw = partial(line_figure, axis, series, controls, _plotted(section))
        title = f"Results by {axis}, on {panel.title}"
        yield Drawing("sweep", title, (_bands(section) + caution).strip(), draw)


def _of_panel(kind: str, section: Section, panel: Panel) -> Iterator[Drawing]:
    if kind == "bars":
        metrics = _plotted(section, 4)
        caption = "Each metric has a scale of its own."
        if any(map(is_auc, metrics)):
            caption += " The bars of an AUC start at chance, which is the dashed line."
        yield Drawing(kind, "Runs side by side", caption, partial(bars_figure, panel, metrics))
    elif kind in ("roc", "pr"):
        names = {row.label: name for name, row in panel.named}
        yield _curves(kind, [*panel.rows, *panel.controls], names, panel.baseline)
    elif kind == "training":
        folds = (fold for row in panel.rows for fold in row.record.folds)
        curves = list(dict.fromkeys(name for fold in folds for name in fold.log))
        for at in range(0, len(curves), 3):
            draw = partial(training_figure, panel.named, curves[at : at + 3])
            yield Drawing(kind, "Training curves", "Each line is one fold.", draw)
    elif runs := _with_scores(panel.named, section):
        if kind in _MAPS:
            yield from _embeddings(kind, section, panel, runs)
        else:
            yield _lists(kind, section, panel, runs)


def _with_scores(named: Iterable[tuple[str, Row]], section: Section) -> dict[str, Row]:
    return {name: row for name, row in named if has_scores(row.record.id, section.workspace)}


def _lists(kind: str, section: Section, panel: Panel, scored: Mapping[str, Row]) -> Drawing:
    """Draw the ranked lists of as many runs as have a colour of their own."""
    best = sorted(scored.values(), key=lambda row: -(row.record.mean(RANKING_METRIC) or 0))
    best.sort(key=lambda row: row.label != panel.baseline)
    drawn = {row.label for row in best[: len(COLOURS)]}
    runs = {name: row for name, row in scored.items() if row.label in drawn}
    controls = _with_scores(((row.label, row) for row in panel.controls), section)
    absent = ""
    if len(runs) < len(scored):
        absent += f" {len(scored) - len(runs)} run(s) with a lower matched AUC are not drawn."
    lacking = [name for name, _ in panel.named if name not in scored]
    if panel.controls and not controls:
        lacking.append("the controls")
    if lacking:
        absent += f" Not drawn, as their records hold no scores: {joined(lacking)}."

    def draw() -> Figure:
        split = load_split(next(iter(runs.values())).record, workspace=section.workspace)

        def standings(row: Row) -> list[Standing]:
            scores = partial(load_scores, row.record.id, workspace=section.workspace)
            return [Standing.in_fold(scores(x.number, repeat=x.repeat), x) for x in split.folds]

        both = [{name: standings(row) for name, row in x.items()} for x in (runs, controls)]
        return (
            stored.recall_figure(*both)
            if kind == "recall"
            else stored.diseases_figure(split, *both)
        )

    if kind == "recall":
        caption = (
            "The share of test links that come within the first k places when their disease's "
            "unknown pairs are ranked with them."
        )
        return Drawing(kind, "Recall at k", caption + absent, draw)
    caption = (
        "The diseases with the most test links, whose number is in brackets. Each link is compared "
        "with the unknown pairs of its own disease. The dashed line is chance."
    )
    return Drawing(kind, "AUC by disease", caption + absent, draw)


def _embeddings(
    kind: str, section: Section, panel: Panel, runs: Mapping[str, Row]
) -> list[Drawing]:
    """Each variant would add its own maps, so one run stands for all: the baseline, if it can."""
    split = load_split(next(iter(runs.values())).record, workspace=section.workspace)
    found = []
    for name, row in sorted(runs.items(), key=lambda item: item[1].label != panel.baseline):
        for key, vectors in load_kept(row.record.id, workspace=section.workspace).items():
            if not stored.is_embedding(vectors, split.dataset.shape):
                continue
            circrnas, diseases = (len(vectors) == size for size in split.dataset.shape)
            of_diseases = diseases and (not circrnas or "disease" in key.casefold())
            caption = "The first fold."
            if kind == "tsne":
                caption = (
                    "A t-SNE map of the first fold, with a perplexity of at most "
                    f"{stored.PERPLEXITY}. It keeps neighbours together; the distances between "
                    "clusters mean little."
                )
            if not of_diseases:
                caption += (
                    " A filled mark is a training link, which the model has seen; only the hollow "
                    "ones, the test links, can show skill. Equal vectors lie on one spot."
                )
            draw = partial(
                stored.embedding_figure,
                vectors,
                split,
                of_diseases=of_diseases,
                tsne=kind == "tsne",
            )
            found.append(Drawing(kind, f"The embedding “{key}” of {name}", caption, draw))
        if found:
            break
    return found
