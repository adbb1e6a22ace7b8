"""Deciding which rows of a list are links of human RNAs, and why the others are dropped."""

import re
from dataclasses import replace

from cdabench.errors import DataError
from cdabench.importing.reading.cells import TOTALS, clean, names_circrnas, parse_number
from cdabench.importing.reading.columns import Layout
from cdabench.importing.reading.listing import NOT_HUMAN, Mention, RowFilter
from cdabench.importing.reading.options import ReadOptions
from cdabench.importing.reading.sheet import Sheet

_SAMPLE = 1000
_WORDS = {"yes": 1.0, "positive": 1.0, "no": 0.0, "negative": 0.0}
RNA_TYPE = re.compile(
    r"(circ|lnc|linc|mi|micro|m|sno|sn|pi|t|ts|e)[- ]?rnas?|pseudo(gene)?", re.IGNORECASE
)
NO_LINK = "labelled as no link"


def row_filter(sheet: Sheet, layout: Layout, options: ReadOptions) -> RowFilter:
    """Check the columns of a list, and return the function that judges its rows."""
    if "disease" in layout.columns:
        _check_roles(sheet, layout, ignore_binary=options.label_column == "none")
    negatives = _negative_rows(sheet, layout, named=bool(options.label_column))

    def reason_to_drop(row: int, mention: Mention) -> str | None:
        if not (mention.human or options.all_species):
            return NOT_HUMAN
        if row in negatives:
            return NO_LINK
        return "a total" if mention.circrna.casefold() in TOTALS else None

    return reason_to_drop


def labels(sheet: Sheet, layout: Layout) -> dict[int, tuple[str, float | None]]:
    """Return each row's label as text and as a number. A repeated header has none."""
    if "label" not in layout.columns:
        return {}
    cells = list(map(clean, sheet.column(layout.columns["label"])))
    heading = cells[layout.start - 1] if layout.start else None
    return {
        row: (cell, _WORDS.get(cell.casefold(), parse_number(cell)))
        for row, cell in enumerate(cells[layout.start :], layout.start)
        if cell != heading
    }


def _check_roles(sheet: Sheet, layout: Layout, ignore_binary: bool) -> None:
    """Refuse a disease column of circRNAs, and zeros and ones that nothing accounts for."""
    disease = layout.columns["disease"]
    used = {*layout.columns.values(), *layout.aliases}
    others = [at for at in range(layout.width) if at not in used]
    if names_circrnas(sheet.column(disease, layout.start, _SAMPLE)):
        choices = "; ".join(
            f"{at + 1} has {sheet.column(at, layout.start, 1)[0]!r}" for at in others
        )
        hint = f" (column {choices})" if others else ""
        raise DataError(
            f"{sheet.name}: column {disease + 1} holds circRNAs, not diseases. Give "
            f"--disease-column{hint}."
        )
    if ignore_binary or "label" in layout.columns:
        return
    for at in others:
        values = {
            parse_number(cell) for cell in set(sheet.column(at, layout.start)) if cell.strip()
        }
        if values in ({0, 1}, {-1, 1}) and at != layout.columns.get("strand"):
            raise DataError(
                f"{sheet.name}: column {at + 1} holds only {min(values):g} and 1. If its 1 marks "  # type: ignore[type-var]
                f"the links, give --label-column {at + 1}; if every row is a link, "
                "--label-column none."
            )


def _negative_rows(sheet: Sheet, layout: Layout, *, named: bool) -> set[int]:
    """Files made for classifiers list negatives too. A column of mostly other words is no label."""
    found = labels(sheet, layout)
    negatives = {row for row, (_, value) in found.items() if value in (0, -1)}
    # An empty cell is doubtful only beside negatives.
    odd = [
        row
        for row, (cell, value) in found.items()
        if value not in (1, 0, -1) and (cell or negatives)
    ]
    if odd and (named or negatives or 2 * len(odd) < len(found)):
        raise DataError(
            f"{sheet.place(odd[0])} has the label {found[odd[0]][0]!r}, which is neither 1 nor "
            "0. Correct it, or give --label-column none if every row is a link."
        )
    return negatives


def with_types(sheet: Sheet, layout: Layout) -> Layout:
    """Add the column that says what type of RNA each row has, if there is one."""
    for at in sorted(set(range(layout.width)) - set(layout.columns.values())):
        sample = [clean(cell) for cell in sheet.column(at, layout.start, _SAMPLE)]
        heading = sheet.column(at, layout.start - 1, 1)[0].casefold() if layout.start else ""
        types = sum(bool(RNA_TYPE.fullmatch(cell)) for cell in sample)
        # The type of a host gene, or of a target, says nothing of the row's own RNA.
        if 2 * types > len(sample) and not re.search("gene|host|target", heading):
            return replace(layout, columns=layout.columns | {"type": at})
    return layout
