"""Published figures against measured ones: on one board, and in the benchmark's headline."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from cdabench.errors import InputError
from cdabench.files import PathLike
from cdabench.reports.board import Board, Row, by_metric
from cdabench.reports.figures import style
from cdabench.reports.figures.layout import Rows, key_entry
from cdabench.reports.figures.skill import by_skill, draw_intervals, footnotes, verdict_key
from cdabench.reports.provisos import provisos, version_marks
from cdabench.reports.published import AUC_KINDS, claim
from cdabench.text import cell

_SHORTCUT = "null-orphan"
_SHORTCUT_LINE: style.Look = {"color": style.GREEN, "lw": 1.3, "zorder": 1}
_MEASURED: style.Look = {"ls": "", "marker": "s", "ms": 4.5, "color": style.INK}
_PAPER: style.Look = {"ls": "", "marker": "D", "ms": 4.5, "color": style.VERMILION}
_LOOKS = {True: _PAPER, False: _PAPER | {"markerfacecolor": "white"}}
_NAMES = {True: "published, same matrix", False: "published, not comparable"}
_CEILING: style.Look = {"color": style.PURPLE, "lw": 1.3, "ls": (0, (1, 1)), "zorder": 1}


class Mark(NamedTuple):
    """A published value at a height."""

    value: float
    y: float
    comparable: bool


def published_key(comparable: Iterable[bool]) -> list[Line2D]:
    """Return the key to the kinds of published mark that occur."""
    return [key_entry(_NAMES[kind], **_LOOKS[kind]) for kind in sorted(set(comparable))[::-1]]


def draw_published(axes: Axes, marks: Sequence[Mark]) -> None:
    """Draw published values, hollow where they are not comparable with ours."""
    for kind, look in _LOOKS.items():
        group = [mark for mark in marks if mark.comparable == kind]
        axes.plot([m.value for m in group], [m.y for m in group], clip_on=False, **look)


class _Point(NamedTuple):
    """A measured value at a height, and the paper's figure that it is set against."""

    value: float
    y: float
    paper: Mark | None


def _key(board: Board, points: Sequence[_Point], *more: Line2D) -> list[Line2D]:
    papers = published_key(point.paper.comparable for point in points if point.paper)
    key = [key_entry("measured here", **_MEASURED), *papers, *more]
    if board.ceiling is not None:
        key.append(key_entry(f"AUC ceiling of links alone ({board.ceiling:.3f})", **_CEILING))
    return key


def _draw_gaps(axes: Axes, board: Board, points: Sequence[_Point], title: str) -> None:
    """Tie each measured value to the published one: by dots, if the two are not comparable."""
    if board.ceiling is not None:
        axes.axvline(board.ceiling, **_CEILING)
    for ours, y, paper in points:
        if paper:
            dashes = "-" if paper.comparable else (0, (1, 2))
            axes.plot((ours, paper.value), (y, y), color=style.VERMILION, lw=1, ls=dashes)
    draw_published(axes, [point.paper for point in points if point.paper])
    axes.plot([point.value for point in points], [point.y for point in points], **_MEASURED)
    axes.set(xlim=(min(axes.get_xlim()[0], 0.5), 1), xlabel=title)


@style.styled
def published_figure(board: Board) -> Figure | None:
    """Draw each paper's headline figure beside the same metric as measured on this board."""
    found = [
        (f"{row.label} ({paper.headline})", ours, paper)
        for row in board.models
        if (paper := claim(row.record)) and (ours := row.record.mean(paper.headline)) is not None
    ]
    if not found:
        return None
    found.sort(key=lambda item: -item[1])
    rows = Rows([label for label, _, _ in found])
    points = [
        _Point(ours, y, Mark(paper.figure, y, not paper.obstacle))
        for (_, ours, paper), y in zip(found, rows.y, strict=True)
    ]
    figure, (axes,) = rows.sheet(
        key=_key(board, points), notes=provisos(row.record for row in board.models)
    )
    _draw_gaps(axes, board, points, "The metric that the paper reports")
    return figure


@style.styled
def headline_figure(
    tables: Sequence[Board],
    *,
    papers: tuple[str, str] = ("circr2disease", "5fold"),
    skill: tuple[str, str] = ("circr2disease-v2", "by-study"),
) -> Figure:
    """Draw published and measured AUC on one board, beside ``matched_auc`` on another.

    ``papers`` and ``skill`` each name a dataset and a protocol. The two boards have one version of
    the metrics.
    """
    left = _find(tables, *papers)
    right = _find([b for b in tables if b.metrics_version == left.metrics_version], *skill)
    models = _labels(
        *by_skill(right.models), *(x for x in left.models if not x.record.model.changed)
    )
    controls = _labels(*by_skill(right.controls), *left.controls)
    rows = Rows(models, controls)
    y = dict(zip([*models, *controls], rows.y, strict=True))
    points = [
        _Point(auc, y[row.label], _published_auc(row, y[row.label]))
        for row in left.rows
        if row.label in y and (auc := row.record.mean("auc")) is not None
    ]
    shortcuts = [auc for auc, row in by_metric(left.rows, "auc") if row.label == _SHORTCUT]
    lines = [key_entry(f"{_SHORTCUT}, which learns nothing", **_SHORTCUT_LINE) for _ in shortcuts]
    tested = by_skill(right.models + right.controls)
    figure, (first, second) = rows.sheet(
        top=0.5,
        width=rows.margin + 7,
        panels=2,
        key=[*_key(left, points, *lines), *verdict_key(tested)],
        notes=[
            "Verdicts allow for the number of models, and intervals do not.",
            *footnotes([*tested, *left.models]),
        ],
    )
    for auc in shortcuts:
        first.axvline(auc, **_SHORTCUT_LINE)
    _draw_gaps(first, left, points, "AUC")
    draw_intervals(second, [(row, y[row.label]) for row in tested])
    _title(first, "Published against measured", left)
    _title(second, "Skill against chance", right)
    return figure


def write_headline(tables: Sequence[Board], output: PathLike) -> Path:
    """Write :func:`headline_figure` of the official boards to an SVG, PDF or PNG file."""
    return style.save_figure(headline_figure(tables), output)


def _find(boards: Sequence[Board], dataset: str, protocol: str) -> Board:
    found = [
        b for b in boards if b.rows and (b.dataset.name, b.split.protocol) == (dataset, protocol)
    ]
    if not found:
        raise InputError(f"The headline figure needs finished runs on {dataset} under {protocol}.")
    return max(found, key=lambda board: len(board.rows))


def _labels(*rows: Row) -> list[str]:
    return list(dict.fromkeys(row.label for row in rows))


def _published_auc(row: Row, y: float) -> Mark | None:
    paper = claim(row.record)
    if paper is None or paper.headline not in AUC_KINDS or row.record.model.control:
        return None
    # The axis shows our `auc`, so a paper's other kind of AUC is not comparable with it.
    return Mark(paper.figure, y, not paper.obstacle and paper.headline == "auc")


def _title(axes: Axes, text: str, board: Board) -> None:
    marks = version_marks(board.metrics_version)
    axes.set_title(f"{text} (outdated)" if marks else text, loc="left", y=1, pad=18)
    where = cell(", ".join(part for part in board.title_parts if part not in marks))
    axes.annotate(
        where, (0, 1), (0, 6), "axes fraction", textcoords="offset points", color=style.GREY
    )
