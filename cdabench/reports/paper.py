"""A suite's report as the results section of a paper: LaTeX, with its figures as PDF."""

from dataclasses import replace
from pathlib import Path

from cdabench.files import PathLike
from cdabench.reports import findings
from cdabench.reports.bibliography import Bibliography
from cdabench.reports.folder import publish
from cdabench.reports.labels import UniqueNames, unnumbered
from cdabench.reports.latex import PREAMBLE, escape_latex, table_latex
from cdabench.reports.methods import methods_latex
from cdabench.reports.section_findings import section_verdict
from cdabench.reports.sections import Section, SuiteReport
from cdabench.reports.suite_tables import section_tables
from cdabench.validation import public

_MAIN = r"""\documentclass{article}
\usepackage[margin=25mm]{geometry}
\usepackage{booktabs,graphicx}
% Each subsection starts a page here, so that its tables and figures stay with it.
\newcommand{\resultsbreak}{\clearpage}
\renewcommand{\floatpagefraction}{0.9}
\renewcommand{\topfraction}{0.95}
\renewcommand{\bottomfraction}{0.95}
\renewcommand{\textfraction}{0.05}
\begin{document}
\input{results}
"""
_BIBLIOGRAPHY = "\\clearpage\n\\bibliographystyle{unsrt}\n\\bibliography{references}\n"
_END = "\\end{document}\n"
_OPENING = r"""% The figures are found beside this file, from whichever folder it is read.
\edef\resultsfolder{\CurrentFilePath}
\ifx\resultsfolder\empty\else\edef\resultsfolder{\resultsfolder/}\fi
\providecommand{\resultsbreak}{}

\section{Results}"""
_FIGURE = r"""\begin{figure}[htbp]
\centering
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%%
\includegraphics[scale=%(scale).2f]{\resultsfolder %(path)s}}
\caption{%(caption)s}\label{fig:%(label)s}
\end{figure}"""
_SCALE = 0.85
_TALLEST_INCHES = 6.5


@public
def write_paper(report: SuiteReport, folder: PathLike) -> Path:
    """Write a suite's report as LaTeX, and return the path of ``main.tex``, which compiles it.

    ``results.tex`` is the section to input into a manuscript, and ``figures/`` holds its figures.
    It cites ``references.bib``. A file that was edited, or that cdabench did not write, is never
    replaced.
    """
    references = Bibliography()
    setup = methods_latex(report, references)
    files = {"main.tex": (_MAIN + (_BIBLIOGRAPHY if references.cited else "") + _END).encode()}
    files["references.bib"] = references.bibtex().encode()
    labels = UniqueNames()
    sections = (_subsection(section, labels, files) for section in report.sections)
    opening = [f"{PREAMBLE}\n{_OPENING}", escape_latex(report.description), setup]
    text = "\n\n".join([*filter(None, opening), "\n\n\\resultsbreak\n".join(sections)])
    publish(files | {"results.tex": f"{text}\n".encode()}, Path(folder))
    return Path(folder, "main.tex")


def _subsection(section: Section, labels: UniqueNames, files: dict[str, bytes]) -> str:
    """Return a section's text and floats, and add its figures to ``files``."""
    from cdabench.reports.figures.drawings import section_figures  # These load matplotlib.
    from cdabench.reports.figures.style import encode

    title = unnumbered(section.title)
    floats = []
    tables = []
    figures = []
    said = section_verdict(section)
    caveats = findings.caveats(section.rows)
    for table in section_tables(section):
        label = labels.new(title, table.name)
        notes = [note for note in table.notes if not (note.text in said and note.text in caveats)]
        floats.append(table_latex(replace(table, notes=notes), label))
        tables.append(rf"\ref{{tab:{label}}}")
    for drawing in section_figures(section):
        if (figure := drawing.draw()) is None:
            continue
        label = labels.new(title, drawing.name)
        files[path := f"figures/{label}.pdf"] = encode(figure, "pdf")
        caption = escape_latex(f"{drawing.title}. {drawing.caption}")
        scale = min(_SCALE, _TALLEST_INCHES / figure.get_figheight())
        floats.append(_FIGURE % {"scale": scale, "path": path, "caption": caption, "label": label})
        figures.append(rf"\ref{{fig:{label}}}")
    see = f"See {' and '.join(filter(None, [_span('Table', tables), _span('Figure', figures)]))}."
    prose = f"{escape_latex(' '.join(said))}\n{see}".lstrip()
    return "\n\n".join([rf"\subsection{{{escape_latex(title)}}}", prose, *floats])


def _span(kind: str, references: list[str]) -> str:
    if len(references) > 1:
        return rf"{kind}s~\mbox{{{references[0]}--{references[-1]}}}"
    return f"{kind}~{references[0]}" if references else ""
