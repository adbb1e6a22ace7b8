"""Tables as LaTeX floats. Whatever a cell holds, it stays text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from cdabench.reports.labels import UniqueNames
from cdabench.reports.table import Block, Cell, Group, Table
from cdabench.text import cell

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
    | {sign[0]: f"$\\{sign[1:]}$" for sign in f"{_GREEK} {_SIGNS}".split()}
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
%(counter)s\centering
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


def escape_latex(value: Any) -> str:
    """Keep a value from being read as LaTeX. Of other alphabets, only Greek is spelled out."""
    text = re.sub("-(?=-)", "-{}", cell(value).translate(_ESCAPES))
    return re.sub(r"(?<![^\s(=])[-+](?=\d)", r"$\g<0>$", text)


def write_latex(blocks: Iterable[Block]) -> str:
    """Write each table of a report as a float. A paragraph becomes a comment."""
    labels = UniqueNames()
    parts = [PREAMBLE]
    for block in blocks:
        if isinstance(block, Table):
            parts.append(table_latex(block, labels.new(block.section, block.name)))
        elif isinstance(block, str):
            parts.append(f"% {cell(block)}")
    return "\n\n".join(parts)


def table_latex(table: Table, label: str) -> str:
    """Write a table as a float with the label ``tab:LABEL``. A long one goes on in more floats."""
    pages = list(_pages(table))
    caption = escape_latex(". ".join(filter(None, [table.title, table.caption])))
    first = {"counter": "", "caption": caption, "label": rf"\label{{tab:{label}}}"}
    later = {"counter": r"\addtocounter{table}{-1}", "caption": "Continued.", "label": ""}
    floats = []
    for page in pages:
        parts = list(map(_tabular, page.narrow()))
        if page is pages[-1] and table.notes:
            parts.append(_NOTES % "\n".join(escape_latex(note.text) for note in table.notes))
        body = "\n\\par\\medskip\n".join(parts)
        floats.append(_FLOAT % {"body": body, **(first if page is pages[0] else later)})
    return "\n\n".join(floats)


def _pages(table: Table) -> Iterator[Table]:
    """A float cannot break across pages. Notes take up about a line for each 90 characters."""
    notes = sum(len(note.text) for note in table.notes) // 90
    room = max((_LINES_A_PAGE - notes) // len(table.narrow()) - 2, 8)
    page: list[Group] = []
    for heading, lines in table.groups:
        for at in range(0, len(lines), room):
            part = Group(heading, lines[at : at + room])
            if page and sum(len(x.lines) + bool(x.heading) for x in (*page, part)) > room:
                yield replace(table, groups=page)
                page = []
            page.append(part)
    yield replace(table, groups=page)


def _tabular(table: Table) -> str:
    span = len(table.columns)
    blocks = [_row(Cell(column.title) for column in table.columns)]
    for heading, lines in table.groups:
        rows = [_row(line.cells) for line in lines]
        if heading:
            text = escape_latex(heading)
            rows.insert(0, rf"\multicolumn{{{span}}}{{@{{}}l}}{{\itshape {text}}} \\")
        blocks.append("\n".join(rows))
    return _TABULAR % {"columns": "l" * span, "body": "\n\\midrule\n".join(blocks)}


def _row(cells: Iterable[Cell]) -> str:
    texts = []
    for figure in cells:
        value = "--" if figure.value == cell(None) else escape_latex(figure.value)
        if figure.bold:
            value = rf"\textbf{{{value}}}"
        texts.append(f"{value} {escape_latex(figure.spread)}".strip())
    return " & ".join(texts) + r" \\"
