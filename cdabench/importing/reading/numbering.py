"""Giving names, from files of their own, to a matrix or to index pairs."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from cdabench.dataset.inputs import SIDES
from cdabench.errors import DataError
from cdabench.importing.reading.binary import is_binary, read_array
from cdabench.importing.reading.cells import clean, is_index, names_circrnas, parse_number
from cdabench.importing.reading.columns import is_heading
from cdabench.importing.reading.listing import Listing
from cdabench.importing.reading.matrix import Matrix
from cdabench.importing.reading.options import ReadOptions
from cdabench.importing.reading.sheet import read_sheets


def read_names(path: Path, options: ReadOptions, *, are_ids: bool = False) -> list[str]:
    """Read names in their order: one to a line, beside their numbers or not, or all in one row.

    Only if they ``are_ids`` may the names themselves be numbers.
    """
    if is_binary(path):
        return _array_names(path, options.variable, are_ids)
    sheet, *others = read_sheets(path, options, one_column=True)
    rows = [[cell for cell in map(clean, row) if cell] for row in sheet.rows]
    if (
        len(rows[0]) == 1
        and not is_heading(rows[0])
        and sheet.numbers[1:2] > [sheet.numbers[0] + 1]
    ):
        raise DataError(
            f"{sheet.place(0)} may be a title or the first name. Remove it, or the empty row below."
        )
    rows = list(filter(None, rows))
    rows = [[cell] for cell in rows[0]] if len(rows) == 1 else rows
    while rows and is_heading(rows[0]):
        del rows[0]
    numbered = all(len(row) == 2 and sum(map(is_index, row)) == 1 for row in rows)
    if (
        others
        or not rows
        or (all(map(is_index, rows[0])) and not are_ids)
        or not (numbered or all(len(row) == 1 for row in rows))
    ):
        raise DataError(
            f"{path.name} must be one list, with a name and at most its number in each row."
        )
    if numbered:
        by_number = {
            int(parse_number(a) or 0): b for b, a in (sorted(row, key=is_index) for row in rows)
        }
        if len(by_number) < len(rows) or max(by_number) - min(by_number) >= len(rows):
            raise DataError(f"{path.name} does not number its names one by one.")
        return [name for _, name in sorted(by_number.items())]
    return [row[0] for row in rows]


def _array_names(path: Path, variable: str | None, are_ids: bool) -> list[str]:
    name, array = read_array(path, variable, lambda found: found.dtype.kind in "OSU", "names")
    place = f"{path.name} ({name})"
    if sum(size > 1 for size in array.shape) > 1 or not array.size:
        raise DataError(f"{place} must be one list of names, but its shape is {array.shape}.")
    if not isinstance(array, np.ndarray) or array.dtype.kind not in ("OSUiu" if are_ids else "OSU"):
        raise DataError(
            f"{place} holds no text. In MATLAB, save names as a cell array, which cellstr makes."
        )
    names = []
    for number, cell in enumerate(array.ravel().tolist(), 1):
        text = cell.decode(errors="replace") if isinstance(cell, bytes) else cell
        if not isinstance(text, (str, int) if are_ids else str) or not clean(str(text)):
            raise DataError(f"Entry {number} of {place} is not a name: it is empty, or not text.")
        names.append(clean(str(text)))
    return names


def named_matrix(matrix: Matrix, names: Mapping[str, list[str]]) -> Matrix:
    """Name the rows and columns. A matrix whose counts fit only the other way round is turned."""

    def fits(shape: tuple[int, ...]) -> bool:
        return all(
            len(names[side]) == n for side, n in zip(SIDES, shape, strict=True) if side in names
        )

    if not fits(matrix.shape) and fits(matrix.shape[::-1]):
        shape, took = matrix.shape[::-1], f"{matrix.took}, turned"
        matrix = Matrix(shape, matrix.links[:, ::-1], matrix.diseases, matrix.circrnas, took)
    if not fits(matrix.shape):
        counts = " and ".join(f"{len(listed)} {side} names" for side, listed in names.items())
        raise DataError(
            "The matrix has {} rows and {} columns, but there are {}.".format(*matrix.shape, counts)
        )
    if names_circrnas(names.get("disease", [])):
        raise DataError("The file of --disease-names holds circRNAs.")
    circrnas, diseases = (
        names.get("circrna", matrix.circrnas),
        names.get("disease", matrix.diseases),
    )
    return replace(matrix, circrnas=circrnas, diseases=diseases)


def named_pairs(listing: Listing, names: Mapping[str, list[str]], first: int | None) -> Listing:
    """Replace indices by names. A side that has names already stays as it is."""
    numbers = {side: found for side in names if (found := indices(listing, side))}
    if not numbers:
        return listing
    start = first_index(listing, {side: len(names[side]) for side in numbers}, first)
    records = listing.records
    for side, found in numbers.items():
        chosen = (names[side][number - start] for number in found)
        records = [
            record._replace(circrna=name) if side == "circrna" else record._replace(disease=name)
            for record, name in zip(records, chosen, strict=True)
        ]
    return replace(listing, records=records, took=f"{listing.took}, counted from {start}")


def as_matrix(listing: Listing, names: Mapping[str, list[str]], first: int | None) -> Matrix | None:
    """Return the matrix that undated index pairs stand for, if both of its sides have names."""
    rows, columns = (indices(listing, side) for side in SIDES)
    if not (rows and columns) or len(names) < 2 or any(x.pmid or x.year for x in listing.records):
        return None
    counts = {side: len(listed) for side, listed in names.items()}
    start = first_index(listing, counts, first)
    return Matrix(
        (counts["circrna"], counts["disease"]),
        np.column_stack([rows, columns]) - start,
        names["circrna"],
        names["disease"],
        f"{listing.took}, counted from {start}",
        dropped=listing.dropped,
    )


def indices(listing: Listing, side: str) -> list[int] | None:
    """Return each pair's number on one side, unless that side has names."""
    cells = [getattr(record, side) for record in listing.records]
    return [int(parse_number(cell) or 0) for cell in cells] if all(map(is_index, cells)) else None


def first_index(listing: Listing, counts: Mapping[str, int], given: int | None) -> int:
    """Tell whether indices count from 0 or from 1, by their range and the ``counts`` of names."""
    found = {side: numbers for side in SIDES if (numbers := indices(listing, side))}
    starts = [
        start
        for start in ((0, 1) if given is None else (given,))
        if all(
            start <= min(numbers) and max(numbers) - start < counts.get(side, 2**62)
            for side, numbers in found.items()
        )
    ]
    if len(starts) != 1:
        spans = " and ".join(
            f"{side}s from {min(numbers)} to {max(numbers)}" for side, numbers in found.items()
        )
        known = " and ".join(f"{count} {side}s" for side, count in counts.items())
        advice = "Give --first-index 0 or 1." if starts else "They do not fit."
        raise DataError(f"The pairs number {spans}, and there are {known}. {advice}")
    return starts[0]
