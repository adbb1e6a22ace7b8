"""Tables as LaTeX floats. Whatever a cell holds, it stays text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING, Any

from cdabench.metrics.values import RANKING_METRIC
from cdabench.reports import words
from cdabench.reports.board import Row, Table, ranks_by_protocol
from cdabench.reports.headings import slug, unnumbered
from cdabench.reports.paper_table import (
    Cell,
    Column,
    Line,
    LineGroup,
    PaperTable,
    legend,
    measured,
    metric_columns,
)
from cdabench.reports.render import EMPTY, INPUT_LETTERS, in_letters, p_value
from cdabench.text import cell

if TYPE_CHECKING:
    from cdabench.reports.suites.report import SuiteReport

PREAMBLE = r"% Needs \usepackage{booktabs} and \usepackage{graphicx}."
_LINES_A_PAGE = 44
_GREEK = (
    "αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu "  # noqa: RUF001
    "νnu ξxi πpi ρrho σsigma τtau υupsilon φphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda "  # noqa: RUF001
    "ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega"
)
_SIGNS = "±pm ×times ≤leq ≥geq ≈approx ≠neq →rightarrow ∞infty"  # noqa: RUF001
_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    # At the start of a row, these would be read as arguments of the line break before it.
    | {char: f"{{{char}}}" for char in "[]*"}
    # pdflatex has these only as mathematics.
    | {each[0]: f"$\\{each[1:]}$" for each in f"{_GREEK} {_SIGNS}".split()}
    | {
        "\N{MINUS SIGN}": "$-$",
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
\caption{%(caption)s}%(label)s
\smallskip\small\setlength{\tabcolsep}{4pt}
%(body)s
\end{table}"""
_TABULAR = r"""\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%%
\begin{tabular}{@{}%(columns)s@{}}
\toprule
%(body)s
\bottomrule
\end{tabular}}"""
_NOTES = r"\parbox{\linewidth}{\footnotesize\raggedright %s}"


class Labels:
    """The names of a document's floats and files, each made from any text and given once."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def new(self, *texts: str) -> str:
        """Return a name that is not taken yet."""
        base = "-".join(filter(None, map(slug, texts)))
        numbered = (f"{base}-{number}" if number > 1 else base for number in count(1))
        name = next(each for each in numbered if each not in self._taken)
        self._taken.add(name)
        return name


def escape_latex(value: Any) -> str:
    """Keep a value from being read as LaTeX. Of other alphabets, only Greek is spelled out."""
    text = re.sub("-(?=-)", "-{}", cell(value).translate(_ESCAPES))
    return re.sub(r"(?<![^\s(=])[-+](?=\d)", r"$\g<0>$", text)


def render_latex(tables: Sequence[Table]) -> str:
    """Write a float for each table, and for the ranks across datasets."""
    labels = Labels()
    floats = [table_latex(_board(each), labels.new(each.title)) for each in tables]
    for protocol, ranks in ranks_by_protocol(tables).items():
        lines = (Line("run", name, (Cell(f"{rank:.1f}"),)) for name, rank in ranks.ranks.items())
        caption, blocks = words.across(protocol, ranks), (LineGroup("", tuple(lines)),)
        ranked = (row for each in tables for row in each.models if row.record.label in ranks.ranks)
        notes = tuple(words.caveats(ranked))
        table = PaperTable("ranks", caption, "Model", (Column("Mean rank"),), blocks, notes)
        floats.append(table_latex(table, labels.new(protocol, table.name)))
    return "\n\n".join([PREAMBLE, *(floats or [f"% {EMPTY}"])]) + "\n"


def render_suite_latex(report: SuiteReport) -> str:
    """Write a float for each table of a suite's report. The verdict ends a section's last one."""
    from cdabench.reports.suites.tables import section_tables
    from cdabench.reports.suites.verdicts import verdict

    labels, floats = Labels(), []
    for section in report.sections:
        *tables, last = section_tables(section)
        said = verdict(section)
        notes = (*(note for note in last.notes if note not in said), *filter(None, [said]))
        for table in (*tables, replace(last, notes=notes)):
            floats.append(table_latex(table, labels.new(unnumbered(section.title), table.name)))
    return "\n\n".join([PREAMBLE, *floats]) + "\n"


def table_latex(table: PaperTable, label: str) -> str:
    """Write a table as a float with the label ``tab:LABEL``. A long one goes on in more floats."""
    pages = list(_pages(table))
    floats = []
    for page in pages:
        parts = list(map(_tabular, page.narrow()))
        if page is pages[-1] and table.notes:
            parts.append(_NOTES % "\n".join(map(escape_latex, table.notes)))
        first = page is pages[0]
        text = _FLOAT % {
            "caption": escape_latex(table.caption) if first else "Continued.",
            "label": rf"\label{{tab:{label}}}" if first else "",
            "body": "\n\\par\\medskip\n".join(parts),
        }
        again = "\\addtocounter{table}{-1}\\centering"
        floats.append(text if first else text.replace("\\centering", again, 1))
    return "\n\n".join(floats)


def _pages(table: PaperTable) -> Iterator[PaperTable]:
    """A float cannot break across pages. Notes take up about a line for each 90 characters."""
    notes = sum(map(len, table.notes)) // 90
    room = max((_LINES_A_PAGE - notes) // len(table.narrow()) - 2, 8)
    page: list[LineGroup] = []
    for block in table.blocks:
        for at in range(0, len(block.lines), room):
            part = replace(block, lines=block.lines[at : at + room])
            if page and sum(len(each.lines) + bool(each.heading) for each in (*page, part)) > room:
                yield replace(table, blocks=tuple(page))
                page = []
            page.append(part)
    yield replace(table, blocks=tuple(page))


def _tabular(table: PaperTable) -> str:
    def row(name: str, cells: Sequence[str]) -> str:
        return " & ".join([escape_latex(name), *cells]) + r" \\"

    span = len(table.columns) + 1
    blocks = [row(table.corner, [escape_latex(column.title) for column in table.columns])]
    for block in table.blocks:
        heading = rf"\multicolumn{{{span}}}{{@{{}}l}}{{\itshape {escape_latex(block.heading)}}} \\"
        rows = [row(line.name, list(map(_cell, line.cells))) for line in block.lines]
        blocks.append("\n".join([heading] * bool(block.heading) + rows))
    return _TABULAR % {"columns": "l" * span, "body": "\n\\midrule\n".join(blocks)}


def _cell(figure: Cell) -> str:
    value, spread = escape_latex(figure.value), escape_latex(figure.spread)
    value = "--" if value == "-" else value
    return " ".join(filter(None, [rf"\textbf{{{value}}}" if figure.bold else value, spread]))


def _board(table: Table) -> PaperTable:
    metrics = list(dict.fromkeys((RANKING_METRIC, "auc", "aupr", table.sort)))

    def line(row: Row) -> Line:
        ranking, *others = (measured(row, name, table.rows) for name in metrics)
        inputs = in_letters(row.record.model.shown_inputs)
        cells = (
            Cell(str(row.tier or "")),
            ranking,
            Cell(cell(p_value(row.p_chance))),
            *others,
            Cell(inputs),
        )
        return Line("control" if row.record.model.control else "run", row.record.label, cells)

    ranking, *others = metric_columns(metrics)
    used = {name for row in table.rows for name in row.record.model.inputs}
    letters = [f"{v} {k.replace('_', ' ')}" for k, v in INPUT_LETTERS.items() if k in used]
    blocks = {"": table.models, "Controls": table.controls}
    return PaperTable(
        "results",
        f"{table.title}. {words.facts(table)}",
        "Model",
        (Column("Tier"), ranking, Column("p"), *others, Column("Inputs")),
        tuple(LineGroup(name, tuple(map(line, rows))) for name, rows in blocks.items() if rows),
        (
            *legend(metrics),
            "p tests the matched AUC against chance, corrected for the number of models.",
            "A tier cannot be told from its best model.",
            *[f"Inputs: {', '.join(letters)}."] * bool(letters),
            *dict.fromkeys([*words.findings(table), *words.caveats(table.rows)]),
            *words.left_out(table),
        ),
    )
