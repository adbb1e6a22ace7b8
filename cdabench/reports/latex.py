"""Tables as LaTeX floats. Whatever a cell holds, it stays text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from cdabench.metrics.values import RANKING_METRIC
from cdabench.reports import words
from cdabench.reports.board import Row, Table, ranks_by_protocol
from cdabench.reports.render import EMPTY, interval, legend, p_value
from cdabench.reports.suites import lines
from cdabench.text import cell

if TYPE_CHECKING:
    from cdabench.reports.suites.report import SuiteReport

_PREAMBLE = r"% Needs \usepackage{booktabs} and \usepackage{graphicx}."
_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    # At the start of a row, these would be read as arguments of the line break before it.
    | {char: f"{{{char}}}" for char in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
    }
)
_FLOAT = r"""\begin{table}[htbp]
\centering
\caption{%(caption)s}
\smallskip\small
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%%
\begin{tabular}{@{}%(columns)s@{}}
\toprule
%(body)s
\bottomrule
\end{tabular}}%(notes)s
\end{table}"""
_NOTES = "\n\\par\\smallskip\n\\parbox{\\linewidth}{\\footnotesize\\raggedright %s}"


def escape_latex(value: Any) -> str:
    """Keep a value from being read as LaTeX. Letters outside ASCII are left as they are."""
    return re.sub("-(?=-)", "-{}", cell(value).translate(_ESCAPES))


def render_latex(tables: Sequence[Table]) -> str:
    """Write a float for each table, and for the ranks across datasets."""
    floats = [_board(table) for table in tables] or [f"% {EMPTY}"]
    for protocol, ranks in ranks_by_protocol(tables).items():
        rows = [[label, f"{rank:.1f}"] for label, rank in ranks.ranks.items()]
        floats.append(_float(words.across(protocol, ranks), "lr", [[["Model", "Mean rank"]], rows]))
    return "\n\n".join([_PREAMBLE, *floats]) + "\n"


def render_suite_latex(report: SuiteReport) -> str:
    """Write a float for each table of a suite's report."""
    floats = [
        _float(
            f"{section.title.rstrip('.')}. {panel.title}. {lines.facts(panel)}",
            "l" + "r" * len(lines.COLUMNS),
            [
                [["", *lines.COLUMNS]],
                *([[lines.heading(run)], *lines.stacked(panel, run)] for run in panel.entries),
            ],
            [lines.LEGEND, *lines.notes(panel)],
        )
        for section in report.sections
        for panel in section.panels
    ]
    return "\n\n".join([_PREAMBLE, *floats]) + "\n"


def _board(table: Table) -> str:
    shown = list(dict.fromkeys((RANKING_METRIC, "auc", "aupr", table.sort)))[1:]

    def cells(row: Row) -> list[Any]:
        record = row.record
        tested = (record.mean(RANKING_METRIC), interval(row), p_value(row.p_chance))
        inputs = ", ".join(record.model.shown_inputs)
        return [row.rank or "", record.label, *tested, *map(record.mean, shown), inputs]

    header = ["#", "Model", RANKING_METRIC, "95% CI", "p", *shown, "Inputs"]
    key = legend([table], short=False)
    if table.controls:
        key += " The last block holds the controls, which learn nothing."
    return _float(
        f"{table.title}. {words.facts(table)}",
        f"rlccr{'c' * len(shown)}l",
        [[header], list(map(cells, table.models)), list(map(cells, table.controls))],
        [" ".join([key, *words.findings(table)]), *words.left_out(table)],
    )


def _float(
    caption: str, columns: str, blocks: Sequence[Sequence[Sequence[Any]]], notes: Sequence[str] = ()
) -> str:
    """Lay out blocks of rows, of which the first is the header, with a rule between them."""

    def line(row: Sequence[Any]) -> str:
        if len(row) == 1:
            return (
                rf"\multicolumn{{{len(columns)}}}{{@{{}}l}}{{\itshape {escape_latex(row[0])}}} \\"
            )
        return " & ".join(map(_cell, row)) + r" \\"

    body = ("\n".join(map(line, block)) for block in blocks if block)
    return _FLOAT % {
        "caption": escape_latex(caption),
        "columns": columns,
        "body": "\n\\midrule\n".join(body),
        "notes": _NOTES % "\\par\n".join(map(escape_latex, notes)) if notes else "",
    }


def _cell(value: Any) -> str:
    """In a cell of figures, set ranges with a dash and negative values with a minus."""
    text = escape_latex(value)
    if not re.fullmatch(r"[-\d.]+", cell(value)):
        return text
    return re.sub(r"^-(?=\d)", "$-$", re.sub(r"(?<=\d)-|^-$", "--", text))
