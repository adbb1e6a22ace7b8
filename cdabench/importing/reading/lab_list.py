"""A lab's list of circRNAs: its columns, its rows, and the position that each row states."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from cdabench.errors import DataError
from cdabench.importing.reading.cells import Locus, clean, find_locus, parse_strand
from cdabench.importing.reading.columns import (
    COORDINATES,
    NAMES,
    Layout,
    find_layout,
    missing_columns,
)
from cdabench.importing.reading.listing import Listing, Mention, Typed, locus_in, read_listing
from cdabench.importing.reading.options import ReadOptions
from cdabench.importing.reading.pipelines import conventions, fusions, with_header, with_row_names
from cdabench.importing.reading.row_filters import row_filter, with_types
from cdabench.importing.reading.sheet import Sheet, only_one, read_sheets
from cdabench.validation import flag

_SAMPLE = 100


def read_circrnas(path: Path, options: ReadOptions) -> Listing:
    """Read a list of circRNAs as a lab has it. Sheets with the same header are one list."""
    grids = read_sheets(path, options, spaces=True)
    if not options.no_header:
        grids = [with_row_names(with_header(grid), lambda _names: True) for grid in grids]
    layouts = [(grid, layout) for grid in grids if (layout := find_layout(grid, options, NAMES))]
    if not layouts:
        raise missing_columns(grids[0], options, NAMES)
    headers = {
        tuple(grid.rows[layout.start - 1]) if layout.start else grid.sheet
        for grid, layout in layouts
    }
    if len(headers) > 1:
        only_one([grid for grid, _ in layouts], "circRNAs")
    parts = [_read_sheet(grid, layout, options) for grid, layout in layouts]
    records = [record for part in parts for record in part.records]
    if cut := [record.circrna for record in records if re.search(r"\(\w+$", record.circrna)]:
        raise DataError(f"{path.name} has the name {cut[0]!r}, which seems to be cut at a comma.")
    if len(parts) == 1:
        return parts[0]
    headings = (*parts[0].typed[0].headings, "sheet")
    return replace(
        parts[0],
        records=records,
        rows=sum(part.rows for part in parts),
        dropped=sum((part.dropped for part in parts), Counter()),
        unreadable=sum((part.unreadable for part in parts), Counter()),
        took="".join(f"sheet {grid.sheet}, " for grid, _ in layouts[:-1]) + parts[-1].took,
        typed=[
            Typed(row.name, headings, [*row.cells, grid.sheet])
            for (grid, _), part in zip(layouts, parts, strict=True)
            for row in part.typed
        ],
    )


def _read_sheet(grid: Sheet, layout: Layout, options: ReadOptions) -> Listing:
    tool = conventions(grid, layout.start, layout.width)
    no_strand = options.strand_column == "none" or not (tool.has_strand or options.strand_column)
    unused = {"disease", "label", *(["strand"] if no_strand else [])}
    columns = {role: at for role, at in layout.columns.items() if role not in unused}
    layout = with_types(grid, replace(layout, columns=columns))
    _check_named_columns(grid, layout, options)
    dropped, usual_reason = (
        tool.dropped | fusions(grid, layout.start),
        row_filter(grid, layout, options),
    )
    named = options.columns.keys()

    def reason_to_drop(row: int, mention: Mention) -> str | None:
        return dropped.get(row) or usual_reason(row, mention)

    def position(row: list[str], layout: Layout) -> str:
        locus = _locus(row, layout, columns_first=not named.isdisjoint(("position", *COORDINATES)))
        return str(locus._replace(strand="") if no_strand else locus) if locus else ""

    listing = read_listing(grid, layout, reason_to_drop, position)
    return replace(listing, first_base=tool.first_base)


def _locus(row: list[str], layout: Layout, *, columns_first: bool) -> Locus | None:
    """Return a row's junction. Beside a name that is one, the columns may be those of its gene."""
    in_name = find_locus(clean(row[layout.columns.get("circrna", -1)]))
    in_columns = locus_in(row, layout, find_locus)
    if in_columns and (columns_first or not in_name):
        return in_columns
    locus = in_name or next(filter(None, (find_locus(clean(row[i])) for i in layout.aliases)), None)
    if not locus or locus.strand:
        return locus
    if in_columns:
        return locus._replace(strand=in_columns.strand) if in_columns.end == locus.end else locus
    return locus._replace(strand=parse_strand(row[layout.columns.get("strand", -1)]))


def _check_named_columns(grid: Sheet, layout: Layout, options: ReadOptions) -> None:
    """Refuse a column that an option names, if it does not hold what the option says."""
    named, rows = options.columns, grid.rows[layout.start : layout.start + _SAMPLE]
    if not rows:
        return
    padded = [row + [""] * max(layout.width + 1 - len(row), 1) for row in rows]
    absent = [role for role in COORDINATES if role not in layout.columns]
    if absent and not named.keys().isdisjoint(COORDINATES):
        raise DataError(f"{grid.name} also needs {flag(f'{absent[0]}_column')}.")
    if (roles := [role for role in ("position", *COORDINATES) if role in named]) and not any(
        locus_in(row, layout, find_locus) for row in padded
    ):
        cells = ", ".join(repr(padded[0][layout.columns[role]][:30]) for role in roles)
        raise DataError(
            f"{grid.place(layout.start)} has {cells}, which is no position on a human chromosome. "
            f"Check {' and '.join(flag(f'{role}_column') for role in roles)}."
        )
    if "strand" in named:
        signs = grid.column(layout.columns["strand"], layout.start, _SAMPLE)
        if not any(map(parse_strand, signs)):
            raise DataError(
                f"{grid.place(layout.start)} has {signs[0][:30]!r}, which is neither + nor -. "
                "Check --strand-column."
            )
