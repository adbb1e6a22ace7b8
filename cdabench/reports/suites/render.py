"""A suite's report for the terminal and in Markdown."""

from cdabench.reports.paper_table import HIGHEST, SIGNIFICANT, Cell, LineGroup, PaperTable
from cdabench.reports.suites.report import SuiteReport
from cdabench.reports.suites.tables import section_tables
from cdabench.reports.suites.verdicts import verdict
from cdabench.text import escape_markdown, paragraph, plain_table


def render_suite_text(report: SuiteReport, *, markdown: bool = False) -> str:
    """Write each section's verdict and tables. Only a star's note is ever repeated."""
    prose = escape_markdown if markdown else paragraph

    def title(text: str, level: int) -> str:
        if markdown:
            return f"{'#' * level} {prose(text)}"
        return f"{prose(text)}\n{'=' * max(map(len, prose(text).splitlines()), default=0)}"

    blocks = [title(f"Suite {report.name}", 1), prose(report.description)]
    noted = set() if markdown else {HIGHEST, SIGNIFICANT}
    for section in report.sections:
        said = verdict(section)
        blocks += [title(section.title, 2), prose(said)]
        for table in section_tables(section):
            blocks.append(prose(table.caption))
            blocks += [_markdown(table)] if markdown else map(_plain, table.narrow())
            blocks += (
                prose(note) for note in table.notes if note not in noted and note not in said
            )
            noted.update(note for note in table.notes if not note.startswith("*"))
    return "\n\n".join(filter(None, blocks))


def _markdown(table: PaperTable) -> str:
    def text(each: Cell) -> str:
        value = escape_markdown(each.value)
        return f"{f'**{value}**' if each.bold else value} {each.spread}".strip()

    titles = [table.corner, *(column.title for column in table.columns)]
    rows = [list(map(escape_markdown, titles)), ["---"] * len(titles)]
    for block in table.blocks:
        if block.heading:
            rows.append([f"*{escape_markdown(block.heading)}*", *[""] * len(table.columns)])
        rows += ([escape_markdown(line.name), *map(text, line.cells)] for line in block.lines)
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _plain(table: PaperTable) -> str:
    """Spreads lose their spaces, and a long name wraps, to fit 80 columns."""

    def text(each: Cell) -> str:
        spread = each.spread.replace(" ", "")
        return f"{each.value}{' ' * spread.startswith('(')}{spread}"

    def rows(block: LineGroup) -> list[list[str]]:
        return [[line.name, *map(text, line.cells)] for line in block.lines]

    header = [table.corner, *(column.title for column in table.columns)]
    if all(block.heading for block in table.blocks):
        return "\n\n".join(
            f"{paragraph(block.heading)}\n{plain_table(header, rows(block))}"
            for block in table.blocks
        )
    joined = []
    for block in table.blocks:
        joined += [[f"{block.heading}:", *[""] * len(table.columns)]] * bool(block.heading)
        joined += rows(block)
    return plain_table(header, joined)
