"""The tables of a leaderboard. ``board_columns`` defines each column, for every format."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any

from cdabench.metrics.values import RANKING_METRIC
from cdabench.records.schema import ModelPart
from cdabench.reports import findings, labels, provisos
from cdabench.reports.board import Board, Row, by_metric
from cdabench.reports.publishable import publishable, replaced_inputs
from cdabench.reports.published import claim
from cdabench.reports.rankings import ProtocolRanks, rankings
from cdabench.reports.table import Block, Cell, Column, Group, Line, Note, Table
from cdabench.reports.table_notes import cell_notes
from cdabench.stats import Estimate
from cdabench.text import cell, duration

EMPTY = "No runs yet. Try: cdabench run --model gip-rls --dataset demo --protocol 5fold"
_TEXT = ("table", "markdown")
_SITE = ("html",)
_EVERY = (*_TEXT, "latex", *_SITE)
_SECOND = "second"
"""The text formats are narrow, so some of their columns are in a second table."""


@dataclass(frozen=True)
class BoardColumn(Column):
    """A column of a board, with the function that gives a row's cell.

    Attributes:
        forms: the formats that show it.
        text_title: its title in the terminal and in Markdown, if that is not its key.
        needs: the site shows the column only if this holds for some row.
        rising: whether the site first sorts the lowest to the top.
        is_text: whether the site sorts by the cell's text, and not by its number.
    """

    cell: Callable[[Row], Cell]
    forms: tuple[str, ...] = _EVERY
    text_title: str = ""
    needs: Callable[[Row], object] | None = None
    rising: bool = False
    is_text: bool = False


def board_columns(board: Board, form: str) -> list[BoardColumn]:
    """Return the columns that a board has in a format. To add a column, add a line here."""

    def metric(name: str, title: str = "", **more: Any) -> BoardColumn:
        figure = partial(_metric, name, form, board.rows)
        return BoardColumn(name, title or labels.heading(name), figure, **more)

    others = [x for x in dict.fromkeys(("auc", "aupr", board.sort)) if x != RANKING_METRIC]
    if form in _TEXT:
        others = [others[0], others[-1]]
    subset = partial(metric, forms=(_SECOND, *_SITE))
    words = partial(BoardColumn, rising=True, is_text=True)
    columns = [
        BoardColumn("rank", "#", lambda row: _place(row.rank), (*_TEXT, *_SITE), "#", rising=True),
        words("model", "Model", lambda row: Cell(row.marked_label), (*_EVERY, _SECOND)),
        BoardColumn("tier", "Tier", lambda row: _place(row.tier), ("latex", *_SITE), rising=True),
        metric(RANKING_METRIC),
        BoardColumn("interval", "", lambda row: Cell(interval(row.estimate)), _TEXT, "95% CI"),
        subset("matched_auc_warm", "Warm", text_title="warm links", needs=lambda row: row.warm),
        subset("matched_auc_cold", "Cold", text_title="cold links", needs=lambda row: row.cold),
        metric("matched_top_tenth", forms=(_SECOND,), text_title="top tenth"),
        BoardColumn("verdict", "Verdict", _verdict, _SITE, is_text=True),
        BoardColumn("p", "p", _p_chance, rising=True),
        *map(metric, others),
        BoardColumn("published", "Published", _published, _SITE, needs=_has_paper),
        words("inputs", "Side inputs", lambda row: Cell(_inputs(row.record.model, form))),
        BoardColumn("time", "CPU time", _time, _SITE, rising=True),
        words("source", "Source", _source, _SITE, needs=lambda row: row.source != "official"),
    ]
    columns = [column for column in columns if form in column.forms]
    if form in (*_TEXT, _SECOND):
        return [replace(column, title=column.text_title or column.key) for column in columns]
    return [column for column in columns if not column.needs or any(map(column.needs, board.rows))]


def interval(estimate: Estimate | None) -> str:
    """Show a 95% interval."""
    return f"{estimate.low:.3f}-{estimate.high:.3f}" if estimate else cell(None)


def measured(row: Row, metric: str, rivals: Sequence[Row]) -> Cell:
    """Return a run's mean and spread, in bold if none of its ``rivals`` prints a higher mean."""
    mean = row.record.mean(metric)
    if mean is None:
        return Cell(cell(None))
    means = by_metric((x for x in rivals if not x.record.model.allowed_inputs), metric)
    is_highest = len(means) > 1 and cell(mean) == cell(means[0][0])
    found = Cell(cell(mean), bold=is_highest and not row.record.model.allowed_inputs)
    if (ends := row.spread(metric)) is None:
        return found
    if metric == RANKING_METRIC:
        return replace(found, interval=tuple(map(cell, ends)))
    return replace(found, sd=cell(row.record.metrics[metric].sd))


def _metric(metric: str, form: str, rivals: Sequence[Row], row: Row) -> Cell:
    if form == "latex":
        return measured(row, metric, rivals)
    mean = row.record.mean(metric)
    matched = {RANKING_METRIC: "estimate", "matched_auc_warm": "warm", "matched_auc_cold": "cold"}
    if form in _TEXT or metric not in matched:
        return Cell(cell(mean), number=mean)
    found: Estimate | None = getattr(row, matched[metric])
    if form == _SECOND:
        return Cell(f"{cell(mean)} ({interval(found)})" if found else cell(None))
    ends = (cell(found.low), cell(found.high)) if found else ()
    return Cell(cell(mean), interval=ends, number=mean)


def _place(place: int | None) -> Cell:
    return Cell(str(place or ""), number=place)


def _p_chance(row: Row) -> Cell:
    return Cell(labels.p_value(row.p_chance), number=row.p_chance)


def _verdict(row: Row) -> Cell:
    return Cell(cell(findings.verdict(row)))


def _source(row: Row) -> Cell:
    return Cell(row.source)


def _has_paper(row: Row) -> bool:
    return bool(row.record.model.published) and row.record.split.protocol in ("5fold", "10fold")


def _time(row: Row) -> Cell:
    seconds = row.record.cost("cpu_seconds")
    return Cell(duration(seconds), number=seconds)


def _published(row: Row) -> Cell:
    paper = claim(row.record)
    return Cell(cell(paper.figure), number=paper.figure) if paper else Cell()


def _inputs(model: ModelPart, form: str) -> str:
    """Abbreviate the inputs to suit a format. Warnings, such as "own files", stay in full."""
    warnings = [*model.shown_inputs[len(model.inputs) :]]
    warnings += [f"{name} replaced" for name in replaced_inputs(model)]
    if form == "html" and len(model.inputs) > 2:
        return ", ".join([f"{len(model.inputs)} inputs", *warnings])
    if form in ("html", "markdown"):
        return ", ".join([*model.inputs, *warnings]) or ("none" if form == "html" else "")
    return " ".join([labels.in_letters(model.inputs), *warnings]).strip()


def leaderboard_blocks(boards: Sequence[Board], form: str) -> list[Block]:
    """Return each board with its findings, and then the ranks across datasets."""
    if not boards:
        return [EMPTY]
    blocks: list[Block] = []
    for version in dict.fromkeys(board.metrics_version for board in boards):
        alike = [board for board in boards if board.metrics_version == version]
        if form == "latex":
            alike = list(map(_for_print, alike))
        for board in alike:
            blocks += _text_blocks(board, form) if form in _TEXT else [_float(board)]
        blocks += [_ranks(ranking, form) for ranking in rankings(alike)]
    if form in _TEXT:
        blocks.append(_legend(boards, form))
    return blocks


def _for_print(board: Board) -> Board:
    """Name the runs of a board in words, since a hash means nothing in a paper."""
    renamed = {record.id: record for record in publishable(board.records)}

    def rows(own: Sequence[Row]) -> tuple[Row, ...]:
        return tuple(replace(row, record=renamed[row.record.id]) for row in own)

    return replace(
        board,
        models=rows(board.models),
        controls=rows(board.controls),
        unranked=rows(board.unranked),
        left_out=tuple(renamed[record.id] for record in board.left_out),
    )


def _table(board: Board, form: str, rows: Sequence[Row], group_of: Callable[[Row], str]) -> Table:
    columns = board_columns(board, form)

    def line(row: Row) -> Line:
        return Line(tuple(column.cell(row) for column in columns), record=row.record)

    groups = [Group(name, list(map(line, group))) for name, group in groupby(rows, group_of)]
    return Table(board.title, "", columns, groups)


def _kind(row: Row) -> str:
    """Return the heading of a row that stands apart from the ranked models."""
    if row.record.model.allowed_inputs:
        return provisos.UNRANKED
    return "controls" if row.record.model.control else ""


def _caption(board: Board) -> str:
    return " ".join([*provisos.outdated(board.records), findings.facts(board)])


def _text_blocks(board: Board, form: str) -> list[Block]:
    def group_of(row: Row) -> str:
        if kind := _kind(row):
            return kind
        has_tiers = board.sort == RANKING_METRIC and board.tested > 1
        return f"tier {row.tier}" if row.tier and has_tiers else ""

    table = _table(board, form, board.rows, group_of)
    blocks: list[Block] = [replace(table, title=board.title, caption=_caption(board))]
    if _has_second_table(board):
        blocks.append(_table(board, _SECOND, board.models, lambda row: ""))
    return [*blocks, " ".join(findings.findings(board)), *findings.left_out(board)]


def _has_second_table(board: Board) -> bool:
    return any(row.warm and row.cold for row in board.models)


def _float(board: Board) -> Table:
    """A LaTeX float stands alone, so it has its own legend and every caveat."""
    table = _table(board, "latex", board.rows, lambda row: labels.capital(_kind(row)))
    said = dict.fromkeys([*findings.findings(board), *findings.caveats(board.rows)])
    texts = [_legend([board], "latex"), *said, *findings.left_out(board)]
    notes = [*cell_notes(table.groups), *map(Note, texts)]
    return replace(table, title=board.title, caption=_caption(board), notes=notes)


def _ranks(ranking: ProtocolRanks, form: str) -> Table:
    columns = [Column("model", "model"), Column("mean-rank", "mean rank")]
    notes = []
    if form == "latex":
        columns = [Column(column.key, labels.heading(column.title)) for column in columns]
        notes = list(map(Note, findings.caveats(ranking.rows)))
    names = {row.label: row.marked_label for row in ranking.rows if row.marked_label != row.label}
    lines = [
        Line((Cell(names.get(label, label)), Cell(f"{rank:.1f}")))
        for label, rank in ranking.means.ranks.items()
    ]
    title = f"Across datasets, {ranking.title}"
    caption = findings.across(ranking)
    return Table(ranking.title, "ranks", columns, [Group("", lines)], title, caption, notes)


def _legend(boards: Sequence[Board], form: str) -> str:
    """Explain the columns, and the letters of the inputs where a format has them."""
    metric = RANKING_METRIC if form in _TEXT else labels.heading(RANKING_METRIC)
    named = str if form in _TEXT else labels.spelled
    sentences = [
        f"{metric} is 0.5 at chance; p tests that, corrected for the number of models on the "
        "board, so it grows as models join. A tier cannot be told from its best model."
    ]
    if form in _TEXT and any(map(_has_second_table, boards)):
        sentences.append(
            f"Warm and cold give {metric} on test links with and without both ends in training. "
            "Top tenth is 0.1 at chance."
        )
    models = [row.record.model for board in boards for row in board.rows if form != "markdown"]
    used = {name for model in models for name in model.inputs}
    if letters := [f"{v} {named(k)}" for k, v in labels.INPUT_LETTERS.items() if k in used]:
        sentences.append(f"Inputs: {', '.join(letters)}.")
    for model in models:
        if form == "table" and (counted := labels.counted_inputs(model.inputs)):
            sentences.append(f"{model.name} also reads {', '.join(counted)}.")
    return " ".join(dict.fromkeys(sentences))
