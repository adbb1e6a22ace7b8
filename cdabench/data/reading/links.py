"""The one reader of links, for users' files and the registry alike."""

from dataclasses import replace
from pathlib import Path

from cdabench.data.reading.block import read_block
from cdabench.data.reading.columns import Layout, find_layout, missing_columns
from cdabench.data.reading.listing import Listing, read_listing
from cdabench.data.reading.matrix import Matrix, read_matrix
from cdabench.data.reading.options import ReadOptions
from cdabench.data.reading.sheet import Sheet, read_sheets
from cdabench.errors import DataError


def read_links(path: Path, options: ReadOptions) -> Listing | Matrix:
    """Read a list of pairs or a matrix, whichever the file holds."""
    grids = read_sheets(path, options)
    layouts = [
        (grid, layout)
        for grid in grids
        if (layout := find_layout(grid, options))
        and (options.columns or not _is_matrix(grid, layout))
    ]
    if layouts:
        _only_one([grid for grid, _ in layouts])
        if options.transpose:
            raise DataError(f"--transpose has no effect on {path.name}, which is a list of pairs.")
        return read_listing(*layouts[0], options)
    blocks = [] if options.columns else [block for grid in grids if (block := read_block(grid))]
    if not blocks:
        raise missing_columns(grids[0], options)
    _only_one([block.grid for block in blocks])
    if options.all_species:
        raise DataError(f"--all-species has no effect on {path.name}, which is a matrix.")
    if options.sheet:
        grids = read_sheets(path, options.model_copy(update={"sheet": None}))
    if blocks[0].values.shape[1] < 3 and blocks[0].values.max() > 1:
        raise missing_columns(blocks[0].grid, options)
    return read_matrix(blocks[0], grids, options.transpose)


def read_circrnas(path: Path, options: ReadOptions) -> Listing:
    """Read a table with a circRNA column, or a bare list of names."""
    grids, needed = read_sheets(path, options), ("circrna",)
    layouts = [(grid, layout) for grid in grids if (layout := find_layout(grid, options, needed))]
    if not layouts:
        raise missing_columns(grids[0], options, needed)
    _only_one([grid for grid, _ in layouts])
    grid, layout = layouts[0]
    columns = {role: at for role, at in layout.columns.items() if role not in ("disease", "label")}
    return read_listing(grid, replace(layout, columns=columns), options)


def _is_matrix(grid: Sheet, layout: Layout) -> bool:
    """A matrix can have the corner "circRNA" and a column named "cancer"."""
    start, column = layout.start, layout.columns["disease"]
    cells = {row[column].strip() for row in grid.rows[start : start + 100] if column < len(row)}
    return layout.width > 2 and bool(cells - {""}) and cells <= {"", "0", "1", "0.0", "1.0"}


def _only_one(grids: list[Sheet]) -> None:
    if len(grids) > 1:
        sheets = ", ".join(grid.sheet for grid in grids)
        raise DataError(
            f"Several sheets of {grids[0].file} could hold links: {sheets}. Give --sheet."
        )
