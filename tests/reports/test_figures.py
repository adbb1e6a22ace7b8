"""Figures show the records' values, legibly, and the same at every rendering."""

import subprocess
import sys
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from cdabench import InputError
from cdabench.reports import figures
from cdabench.reports.board import make_boards
from cdabench.reports.figures.critical_difference import cliques
from cdabench.reports.rankings import rankings
from cdabench.reports.sections import Entry, Panel
from published_records import HOSTILE, copy, crowd, real, table


def panel(board):
    entries = (Entry(row.label, row.label, "finished", row=row) for row in board.rows)
    return Panel("demo", "5fold", board, tuple(entries))


def headline_tables(make):
    return make_boards(
        [*make(dataset="circr2disease"), *make(dataset="circr2disease-v2", protocol="by-study")]
    )


DRAW = {
    "roc": lambda make: figures.roc_figure(table(*make()).rows),
    "intervals": lambda make: figures.intervals_figure(table(*make())),
    "published": lambda make: figures.published_figure(table(*make())),
    "timing": lambda make: figures.timing_figure(table(*make())),
    "bars": lambda make: figures.bars_figure(panel(table(*make()))),
    "ranks": lambda make: figures.ranks_figure(
        rankings(make_boards([*make(dataset="a"), *make(dataset="b")]))[0].means
    ),
    "headline": lambda make: figures.headline_figure(headline_tables(make)),
}


def marks(axes, marker, hollow=False):
    """The x values of the points of one look."""
    lines = [line for line in axes.lines if line.get_marker() == marker]
    chosen = [line for line in lines if (line.get_markerfacecolor() == "white") == hollow]
    return [x for line in chosen for x in line.get_xdata()]


@pytest.mark.parametrize("count", [3, 30])
@pytest.mark.parametrize("kind", DRAW)
def test_labels_stay_inside_the_figure_and_clear_of_each_other(kind, count):
    figure = DRAW[kind](lambda **options: crowd(count, **options))
    renderer = FigureCanvasAgg(figure).get_renderer()
    texts = [text for axes in figure.axes for text in axes.texts] + figure.legends + figure.texts
    boxes = [text.get_window_extent(renderer) for text in texts]
    boxes += [axes.xaxis.get_tightbbox(renderer) for axes in figure.axes]
    assert all(figure.bbox.padded(1).contains(*corner) for box in boxes for corner in box.corners())
    assert not any(a.padded(-0.5).overlaps(b.padded(-0.5)) for a, b in combinations(boxes, 2))


@pytest.mark.parametrize("kind", DRAW)
def test_names_are_drawn_as_they_are_written(kind):
    figure = DRAW[kind](lambda **o: [copy(name, published={"auc": 0.9}, **o) for name in HOSTILE])
    drawn = ElementTree.fromstring(figures.encode(figure, "svg"))
    texts = [each.text for each in drawn.iter("{http://www.w3.org/2000/svg}text")]
    assert all(any(text.startswith(name) for text in texts) for name in HOSTILE)


@pytest.mark.parametrize(
    ("draw", "curve"), [(figures.roc_figure, "roc"), (figures.pr_figure, "pr")]
)
def test_a_curve_is_the_records_at_even_steps(draw, curve):
    record = real()["gip-rls"]
    line = draw(table(record).rows).axes[0].lines[-1]
    np.testing.assert_allclose(line.get_xydata(), np.c_[np.arange(51) / 50, record.curves[curve]])


def test_a_crowd_of_curves_names_the_leaders_and_counts_the_rest():
    (key,) = figures.roc_figure(table(*crowd(30)).rows).legends
    labels = [text.get_text() for text in key.get_texts()]
    assert labels[-2].startswith("null-orphan")
    assert labels[-1] == f"other runs ({32 - len(labels[:-1])})"


def test_intervals_are_the_boards_and_marks_follow_the_verdict():
    runs = [copy("up", skill=0.8), copy("level", skill=0.51), copy("down", skill=0.2)]
    board = table(*runs)
    (axes,) = figures.intervals_figure(board).axes
    assert [marks(axes, "^", True), marks(axes, "o", True), marks(axes, "v")] == [
        [0.8],
        [0.51],
        [0.2],
    ]
    spans = [tuple(each.get_segments()[0][:, 0]) for each in axes.collections[1:]]
    assert spans == [(row.estimate.low, row.estimate.high) for row in board.models]
    (axes,) = figures.intervals_figure(table(*runs, copy("null-orphan"))).axes
    assert (marks(axes, "o"), marks(axes, "^", True)) == ([0.8], [])


@pytest.mark.parametrize("kind", ["intervals", "timing", "headline"])
def test_a_figure_that_ranks_a_model_carries_its_caveat(kind):
    figure = DRAW[kind](lambda **options: [copy("ours", caveat="It is ours.", **options)])
    (notes,) = figure.texts
    assert notes.get_text().endswith("It is ours.")


@pytest.mark.parametrize(
    ("protocol", "solid", "hollow"), [("5fold", [0.96], [0.87]), ("by-study", [], [0.87, 0.96])]
)
def test_published_marks_are_hollow_unless_matrix_and_protocol_agree(protocol, solid, hollow):
    same = {
        "published": {"auc": 0.96},
        "published_on_this_data": True,
        "published_as_5fold": True,
        "protocol": protocol,
    }
    board = table(
        copy("same", **same),
        copy("same", changed={"views": "jaccard"}, **same),
        copy("other", published={"rank_auc": 0.87}, protocol=protocol),
    )
    (axes,) = figures.published_figure(board).axes
    assert (marks(axes, "D"), sorted(marks(axes, "D", hollow=True))) == (solid, hollow)
    assert set(marks(axes, "s")) == set(map(real()["gip-rls"].mean, ("auc", "rank_auc")))


def test_a_model_is_off_the_front_if_a_faster_one_scores_higher():
    runs = {"a": (0.8, 100), "b": (0.7, 1), "c": (0.6, 10), "d": (0.55, 0.1)}
    board = table(*(copy(name, skill=x, seconds=t) for name, (x, t) in runs.items()))
    (axes,) = figures.timing_figure(board).axes
    assert (marks(axes, "o"), marks(axes, "o", hollow=True)) == ([100, 1, 0.1], [10])


def test_bars_join_the_largest_groups_that_cannot_be_told_apart():
    assert cliques([1, 1.5, 2.4, 3.3, 6], 1.5) == [(1, 2.4), (2.4, 3.3)]
    assert cliques([1, 2, 3], 1) == []
    assert cliques([1, 2, 3], 9) == [(1, 3)]


def test_the_headline_has_the_shortcuts_line_and_needs_both_tables(tmp_path):
    tables = headline_tables(lambda **options: crowd(1, **options))
    left, right = figures.headline_figure(tables).axes
    assert list(left.lines[0].get_xdata()) == [real()["null-orphan"].mean("auc")] * 2
    assert (marks(left, "D", hollow=True), marks(right, "o")) == ([0.95], [0.6])
    assert figures.write_headline(tables, tmp_path / "plot.png").read_bytes()[1:4] == b"PNG"
    with pytest.raises(InputError, match="circr2disease-v2 under by-study"):
        figures.write_headline(tables[:1], tmp_path / "plot.svg")
    with pytest.raises(InputError, match="figure format 'gif'"):
        figures.write_headline(tables, tmp_path / "plot.gif")


def test_nothing_is_drawn_where_nothing_was_measured():
    board = table(copy("needy", error="It needs sequences."))
    drawn = [figures.intervals_figure, figures.published_figure, figures.timing_figure]
    assert [draw(board) for draw in drawn] == [None] * 3
    assert figures.roc_figure(board.rows) is figures.bars_figure(panel(board)) is None


def test_files_do_not_depend_on_the_process_its_clock_or_its_settings(tmp_path, monkeypatch):
    record = real()["gip-rls"]
    with matplotlib.rc_context({"font.size": 30, "savefig.bbox": "tight", "axes.grid": True}):
        before = dict(matplotlib.rcParams.copy())
        figure = figures.intervals_figure(table(record))
        here = {suffix: figures.encode(figure, suffix) for suffix in figures.SUFFIXES}
        assert dict(matplotlib.rcParams.copy()) == before
    script = """import sys
from cdabench import Record
from cdabench.reports import board, figures
figure = figures.intervals_figure(*board.make_boards([Record.model_validate_json(input())]))
for suffix in reversed(figures.SUFFIXES):
    figures.save_figure(figure, f"there.{suffix}")
assert "matplotlib.pyplot" not in sys.modules"""
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1000000000")
    command = [sys.executable, "-c", script]
    subprocess.run(command, input=record.model_dump_json(), text=True, cwd=tmp_path, check=True)
    assert here == {suffix: (tmp_path / f"there.{suffix}").read_bytes() for suffix in here}
