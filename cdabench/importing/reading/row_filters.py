"""Columns that say whether a row is a circRNA's link at all."""

import re
from collections import Counter

from cdabench.errors import DataError
from cdabench.importing.reading.cells import clean, names_circrnas, parse_number
from cdabench.importing.reading.columns import Layout
from cdabench.importing.reading.sheet import Sheet

_SAMPLE = 1000
_WORDS = {"yes": 1.0, "positive": 1.0, "no": 0.0, "negative": 0.0}
_OTHER_RNA = re.compile(
    r"(lnc|linc|mi|micro|m|sno|sn|pi|t|ts|e)[- ]?rnas?|pseudo(gene)?", re.IGNORECASE
)
MICRO_RNA = re.compile(r"(hsa-)?(mir|let)-\d", re.IGNORECASE)


def check_roles(sheet: Sheet, layout: Layout, ignore_binary: bool) -> None:
    """Refuse a disease column of circRNAs, and zeros and ones that nothing accounts for."""
    disease = layout.columns["disease"]
    used = {*layout.columns.values(), *layout.aliases}
    others = [at for at in range(layout.width) if at not in used]
    if names_circrnas(sheet.column(disease, layout.start, _SAMPLE)):
        choices = "; ".join(
            f"{at + 1} has {sheet.column(at, layout.start, 1)[0]!r}" for at in others
        )
        raise DataError(
            f"{sheet.name}: column {disease + 1} holds circRNAs, not diseases. Give "
            f"--disease-column{f' (column {choices})' * bool(others)}."
        )
    for at in () if ignore_binary or "label" in layout.columns else others:
        values = {
            parse_number(cell) for cell in set(sheet.column(at, layout.start)) if cell.strip()
        }
        if values in ({0, 1}, {-1, 1}) and at != layout.columns.get("strand"):
            raise DataError(
                f"{sheet.name}: column {at + 1} holds only {min(values):g} and 1. If its 1 marks "  # type: ignore[type-var]
                f"the links, give --label-column {at + 1}; if every row is a link, "
                "--label-column none."
            )


def negative_labels(sheet: Sheet, layout: Layout, *, named: bool, strict: bool) -> set[str]:
    """Files made for classifiers list negatives too. A column of mostly other words is no label."""
    if "label" not in layout.columns:
        return set()
    cells = list(map(clean, sheet.column(layout.columns["label"], layout.start)))
    heading = (
        clean(sheet.column(layout.columns["label"], layout.start - 1, 1)[0])
        if layout.start
        else None
    )
    counts = Counter(cell for cell in cells if cell != heading)
    values = {each: _WORDS.get(each.casefold(), parse_number(each)) for each in counts}
    zeros = {each for each, value in values.items() if value in (0, -1)}
    odd = {
        each
        for each, value in values.items()
        if value not in (1, 0, -1) and (each or (zeros and strict))
    }
    if (
        odd
        and strict
        and (named or zeros or 2 * sum(map(counts.__getitem__, odd)) < counts.total())
    ):
        at = next(at for at, cell in enumerate(cells) if cell in odd)
        raise DataError(
            f"{sheet.place(layout.start + at)} has the label {cells[at]!r}, which is neither 1 nor "
            "0. Correct it, or give --label-column none if every row is a link."
        )
    return set() if odd else zeros


def other_rnas(sheet: Sheet, layout: Layout) -> dict[int, str]:
    """Return the rows that a column of RNA types marks as no circRNA, with their types."""
    for at in set(range(layout.width)) - set(layout.columns.values()):
        sample = Counter(clean(cell).casefold() for cell in sheet.column(at, layout.start, _SAMPLE))
        heading = sheet.column(at, layout.start - 1, 1)[0].casefold() if layout.start else ""
        kinds = sum(
            n for kind, n in sample.items() if kind == "circrna" or _OTHER_RNA.fullmatch(kind)
        )
        # The type of a host gene, or of a target, says nothing of the row's own RNA.
        if 2 * kinds > sample.total() and not re.search("gene|host|target", heading):
            cells = enumerate(map(clean, sheet.column(at, layout.start)), layout.start)
            return {row: kind for row, kind in cells if _OTHER_RNA.fullmatch(kind)}
    return {}
