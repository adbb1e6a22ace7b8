"""The columns of text in an input's table, which should be only one: that of the names."""

from dataclasses import replace

from cdabench.importing.reading.block import is_text
from cdabench.importing.reading.cells import clean, is_index, parse_number
from cdabench.importing.reading.sheet import Sheet

_SAMPLE = 100


def without_row_numbers(sheet: Sheet) -> Sheet:
    """Empty a first column that only numbers the rows, if the names follow in the second.

    Such a column has no heading, as in the files of pandas and R, or else it counts one by one.
    """
    body = [
        at
        for at, row in enumerate(sheet.rows)
        if len(row) > 2 and is_index(row[0]) and is_text(row[1])
    ]
    if 2 * len(body) <= len(sheet.rows):
        return sheet
    rows, top = list(sheet.rows), body[0]
    if top and len(rows[top - 1]) == len(rows[top]) - 1:
        rows[top - 1] = ["", *rows[top - 1]]  # R writes no heading above the row numbers.
    numbers = sorted(int(parse_number(rows[at][0]) or 0) for at in body)
    has_no_heading = top and not clean(rows[top - 1][0])
    if not has_no_heading and numbers != list(range(numbers[0], numbers[0] + len(body))):
        return sheet
    kept = [at for at, row in enumerate(rows) if "".join(row[1:]).strip()]
    return replace(
        sheet,
        rows=[["", *rows[at][1:]] for at in kept],
        numbers=[sheet.numbers[at] for at in kept],
    )


def misplaced_text(sheet: Sheet) -> str:
    """Say which column keeps a table from being one of numbers, if there is such a column."""
    sample = sheet.rows[:_SAMPLE]
    start = len(sample) // 2
    columns = {
        at: cells
        for at in range(max(map(len, sample)))
        if (cells := list(filter(clean, sheet.column(at, start, len(sample) - start))))
    }
    texts = [at for at, cells in columns.items() if 2 * sum(map(is_text, cells)) >= len(cells)]
    if len(sample) == 1 or not (misplaced := [at for at in texts if at != min(columns)]):
        return ""
    at = misplaced[-1]
    example = clean(next(filter(is_text, columns[at])))
    problem = f"Column {at + 1} of {sheet.name} holds text, such as {example!r}."
    if at == texts[0]:
        return f"{problem} If these are the names, move them to the first column."
    return (
        f"{problem} Beside the names in its first column, an input has either numbers alone or "
        "one more column of names. Remove the other columns, or turn them into numbers."
    )
