"""Tables for the terminal and in Markdown."""

from collections.abc import Sequence
from typing import Any

from cdabench.metrics.values import RANKING_METRIC
from cdabench.reports import words
from cdabench.reports.board import Row, Table, ranks_by_protocol
from cdabench.stats.inference import Estimate
from cdabench.text import escape_markdown, markdown_table, paragraph, plain_table

INPUT_LETTERS = {
    "semantics": "S",
    "names": "N",
    "host_genes": "G",
    "sequences": "Q",
    "mirnas": "M",
    "lncrnas": "L",
}
EMPTY = "No runs yet. Try: cdabench run --model gip-rls --dataset demo --protocol 5fold"


def in_letters(inputs: Sequence[str]) -> str:
    """Abbreviate the built-in inputs. The others follow in full or, if many, as a count."""
    letters = "".join(INPUT_LETTERS.get(each, "") for each in inputs)
    counted = _counted(inputs)
    others = [x for x in inputs if x not in INPUT_LETTERS and x not in counted]
    return " ".join(filter(None, [letters + f"+{len(counted)}" * bool(counted), *others]))


def _counted(inputs: Sequence[str]) -> list[str]:
    """The inputs whose names would crowd out the models'. Warnings are never among them."""
    others = [x for x in inputs if x not in (*INPUT_LETTERS, "own files", "program")]
    return others if len(others) > 2 else []


def p_value(value: float | None) -> str | None:
    """Show a p-value to three decimals."""
    if value is None:
        return None
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def interval(row: Row) -> str | None:
    """Show the 95% interval of a row's ``matched_auc``."""
    return _range(row.estimate) if row.estimate else None


def _range(estimate: Estimate) -> str:
    return f"{estimate.low:.3f}-{estimate.high:.3f}"


def _warm_and_cold(table: Table) -> list[list[Any]]:
    """Return a row for each model, if some model has both estimates."""
    if not any(row.warm and row.cold for row in table.models):
        return []
    return [
        [
            row.record.label,
            *(each and f"{each.value:.3f} ({_range(each)})" for each in (row.warm, row.cold)),
            row.record.mean("matched_top_tenth"),
        ]
        for row in table.models
    ]


def _cells(table: Table, short: bool) -> tuple[list[str], list[list[Any]]]:
    """Return the header and rows. ``short`` ones fit 80 columns."""
    shown = ["auc", "aupr" if table.sort in (RANKING_METRIC, "auc") else table.sort]
    header = ["#", "model", RANKING_METRIC, "95% CI", "p", *shown, "inputs"]
    rows: list[list[Any]] = []
    group, has_tiers = None, table.sort == RANKING_METRIC and table.family > 1
    for row in table.rows:
        tier = f"tier {row.tier}:" if row.tier and has_tiers else None
        heading = "controls:" if row.record.model.control else tier
        if heading and heading != group:
            rows.append(["", heading, *[""] * (len(header) - 2)])
        group = heading
        record = row.record
        inputs = record.model.shown_inputs
        rows.append(
            [
                row.rank or "",
                record.label,
                record.mean(RANKING_METRIC),
                interval(row),
                p_value(row.p_chance),
                *map(record.mean, shown),
                in_letters(inputs) if short else ", ".join(inputs),
            ]
        )
    return header, rows


def legend(tables: Sequence[Table], short: bool) -> str:
    """Explain the columns; for ``short`` tables, the letters of the inputs too."""
    text = f"{RANKING_METRIC} is 0.5 at chance; p tests that, corrected for the number of models"
    text += " on the board, so it grows as models join. A tier cannot be told from its best model."
    if any(map(_warm_and_cold, tables)):
        text += (
            f" Warm and cold give {RANKING_METRIC} on test links with and without both ends in"
            " training. Top tenth is 0.1 at chance."
        )
    if not short:
        return text
    models = [row.record.model for table in tables for row in table.rows]
    used = {each for model in models for each in model.inputs}
    if letters := [f"{letter} {name}" for name, letter in INPUT_LETTERS.items() if name in used]:
        text += f" Inputs: {', '.join(letters)}."
    more = (f" {x.name} also reads {', '.join(y)}." for x in models if (y := _counted(x.inputs)))
    return text + "".join(dict.fromkeys(more))


def render_text(tables: Sequence[Table], *, markdown: bool = False) -> str:
    """Write each table with its findings, and then the ranks across datasets."""
    if not tables:
        return EMPTY
    prose, grid = (escape_markdown, markdown_table) if markdown else (paragraph, plain_table)

    def heading(text: str, below: str) -> str:
        return (
            f"## {prose(text)}\n\n{prose(below)}" if markdown else f"{prose(text)}\n{prose(below)}"
        )

    blocks = []
    for table in tables:
        blocks.append(heading(table.title, words.facts(table)))
        if table.rows:
            blocks.append(grid(*_cells(table, short=not markdown)))
        if rows := _warm_and_cold(table):
            blocks.append(grid(["model", "warm links", "cold links", "top tenth"], rows))
        blocks += map(
            prose, filter(None, (" ".join(words.findings(table)), *words.left_out(table)))
        )
    for protocol, ranks in ranks_by_protocol(tables).items():
        blocks.append(heading(f"Across datasets, {protocol}", words.across(protocol, ranks)))
        rows = [[label, f"{rank:.1f}"] for label, rank in ranks.ranks.items()]
        blocks.append(grid(["model", "mean rank"], rows))
    return "\n\n".join([*blocks, prose(legend(tables, short=not markdown))])
