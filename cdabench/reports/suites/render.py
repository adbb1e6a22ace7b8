"""A suite's report for the terminal and in Markdown."""

from cdabench.reports.suites.lines import COLUMNS, LEGEND, facts, heading, lines, notes, stacked
from cdabench.reports.suites.report import Panel, SuiteReport
from cdabench.text import escape_markdown, markdown_table, paragraph, plain_table


def render_suite_text(report: SuiteReport, *, markdown: bool = False) -> str:
    """Write each section's tables with their notes."""
    prose = escape_markdown if markdown else paragraph

    def title(text: str, level: int) -> str:
        if markdown:
            return f"{'#' * level} {prose(text)}"
        return f"{prose(text)}\n{'=' * max(map(len, prose(text).splitlines()), default=0)}"

    blocks = [title(f"Suite {report.name}", 1), prose(report.description)]
    for section in report.sections:
        blocks.append(title(section.title, 2))
        for panel in section.panels:
            blocks.append(prose(f"{panel.title}. {facts(panel)}"))
            blocks.append(_wide(panel) if markdown else _narrow(panel))
            blocks += map(prose, notes(panel))
    return "\n\n".join(filter(None, [*blocks, prose(LEGEND)]))


def _wide(panel: Panel) -> str:
    rows = []
    for entry in panel.entries:
        found = [[line.name, *line.joined] for line in lines(panel, entry)]
        first, *rest = found or [[""] * (len(COLUMNS) + 1)]
        rows += [[heading(entry), *first], *(["", *row] for row in rest)]
    return markdown_table(["model", "", *COLUMNS], rows)


def _narrow(panel: Panel) -> str:
    """Give labels and spreads lines of their own, so that eight metrics fit 80 columns."""
    rows: list[list[str]] = []
    labels: dict[int, list[str]] = {}
    for entry in panel.entries:
        labels.setdefault(len(rows), []).append(paragraph(heading(entry)))
        rows += [[f" {name}", *values] for name, *values in stacked(panel, entry)]
    laid_out = plain_table(["", *COLUMNS], rows).splitlines() if rows else []
    # From the bottom up, so that an insertion does not move the places still to come.
    for place, texts in reversed(labels.items()):
        laid_out[place + 2 : place + 2] = texts
    return "\n".join(laid_out)
