"""The one reader of links, for users' files and the registry alike."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cdabench.errors import DataError
from cdabench.importing.reading.binary import format_of, is_binary, is_numeric, read_array
from cdabench.importing.reading.block import ends_with_names, read_block
from cdabench.importing.reading.cells import parse_number
from cdabench.importing.reading.columns import Layout, find_layout, missing_columns
from cdabench.importing.reading.listing import Listing, Mention, read_listing
from cdabench.importing.reading.matrix import Matrix, array_matrix, read_matrix
from cdabench.importing.reading.options import ReadOptions
from cdabench.importing.reading.pipelines import with_header
from cdabench.importing.reading.row_filters import row_filter, with_types
from cdabench.importing.reading.sheet import Sheet, only_one, read_sheets
from cdabench.validation import flag

type PairsReader = Callable[[Sheet, Layout, ReadOptions, list[Sheet]], Listing]


def read_pairs(grid: Sheet, layout: Layout, options: ReadOptions, sheets: list[Sheet]) -> Listing:
    """Read the list of pairs in ``grid``, unless another of the file's sheets has links too."""
    only_one([other for other in sheets if other.sheet == grid.sheet or _has_links(other)])
    return read_listing(grid, with_types(grid, layout), row_filter(grid, layout, options))


def read_links(
    path: Path, options: ReadOptions, read_pairs: PairsReader = read_pairs
) -> Listing | Matrix:
    """Read a list of pairs or a matrix, whichever the file holds."""
    if is_binary(path):
        return _from_array(path, options)
    grids = read_sheets(path, options)
    layouts = [
        (grid, layout)
        for grid in map(with_header, grids)
        if (layout := find_layout(grid, options))
        and (options.columns or not _is_matrix(grid, layout))
    ]
    if layouts:
        only_one([grid for grid, _ in layouts])
        if options.transpose:
            raise DataError(f"--transpose has no effect on {path.name}, which is a list of pairs.")
        return read_pairs(*layouts[0], options, grids)
    trimmed = map(_without_remarks, [] if options.columns else grids)
    blocks = [(block, note) for grid, note in trimmed if (block := read_block(grid))]
    if not blocks:
        raise missing_columns(grids[0], options)
    only_one([block.grid for block, _ in blocks])
    if options.all_species:
        raise DataError(f"--all-species has no effect on {path.name}, which is a matrix.")
    if options.sheet:
        grids = read_sheets(path, options.model_copy(update={"sheet": None}))
    block, note = blocks[0]
    if block.values.max() > 1 and block.values.shape[1] < (3 if block.row_names else 4):
        raise missing_columns(block.grid, options)
    matrix = read_matrix(block, grids, options.transpose)
    return replace(matrix, took=matrix.took + note)


def _from_array(path: Path, options: ReadOptions) -> Listing | Matrix:
    given = options.model_dump(exclude_defaults=True).keys()
    if idle := given - {"variable", "transpose", "first_index", "genome", "keep_names", "rna"}:
        raise DataError(
            f"{flag(min(idle))} has no effect on {path.name}, a file of {format_of(path)}."
        )

    def is_pairs(array: Any) -> bool:
        listed = isinstance(array, np.ndarray) and is_numeric(array) and min(array.shape) == 2
        return bool(listed and array.max() > 1 and array.min() >= 0 and not (array % 1).any())

    def is_links(array: Any) -> bool:
        values = array if isinstance(array, np.ndarray) else array.tocoo().data
        return is_pairs(array) or bool(is_numeric(array) and np.isin(values, (0, 1)).all())

    name, array = read_array(path, options.variable, is_links, "links")
    if not is_pairs(array):
        return array_matrix(array, f"{path.name} ({name})", f"the matrix {name}", options.transpose)
    pairs = (array if array.shape[1] == 2 else array.T).astype(int)
    if options.transpose:
        pairs = pairs[:, ::-1]
    records = [Mention(str(row), str(column)) for row, column in pairs.tolist()]
    return Listing(records, len(records), Counter(), Counter(), f"the index pairs {name}")


def _has_links(grid: Sheet) -> bool:
    with suppress(DataError):
        block = read_block(_without_remarks(grid)[0])
        return bool(block and read_matrix(block, [], transpose=False))
    return False


def _without_remarks(grid: Sheet) -> tuple[Sheet, str]:
    """Cut a last column that holds words and no number from a matrix, and say so."""
    last = max(map(len, grid.rows)) - 1
    ends, before = ([cell for cell in grid.column(at) if cell.strip()] for at in (last, last - 1))
    is_words = len(ends) > 1 and all(parse_number(cell) is None for cell in ends)
    if last < 3 or not is_words or not {"0", "1"} & set(before) or ends_with_names(grid):
        return grid, ""
    trimmed = replace(grid, rows=[row[:last] for row in grid.rows])
    return trimmed, f", less the remarks in column {last + 1}"


def _is_matrix(grid: Sheet, layout: Layout) -> bool:
    """A matrix can have the corner "circRNA" and a column named "cancer"."""
    start, column = layout.start, layout.columns["disease"]
    cells = {row[column].strip() for row in grid.rows[start : start + 100] if column < len(row)}
    return layout.width > 2 and bool(cells - {""}) and cells <= {"", "0", "1", "0.0", "1.0"}
