"""Sampling unknown pairs to stand as negatives."""

import numpy as np

from cdabench.arrays import Bools, Ints, Pairs
from cdabench.errors import UnsupportedProtocolError

BATCH = 4096


def sample_unknown(
    shape: tuple[int, int],
    count: int,
    taken: Pairs,
    rng: np.random.Generator,
    rows: Bools | None = None,
    columns: Bools | None = None,
) -> Pairs:
    """Draw ``count`` distinct pairs outside ``taken``, from the marked rows and columns.

    Pairs are read from a stream that ignores ``taken``, and those in it are skipped. So a test
    link affects the result only where the stream happens to meet it.
    """
    rows = np.ones(shape[0], dtype=bool) if rows is None else rows
    columns = np.ones(shape[1], dtype=bool) if columns is None else columns
    row_ids, column_ids = np.flatnonzero(rows), np.flatnonzero(columns)
    inside = taken[rows[taken[:, 0]] & columns[taken[:, 1]]]
    free = len(row_ids) * len(column_ids) - len(inside)
    if count > free:
        raise UnsupportedProtocolError(
            f"the matrix is too dense: {count} unknown pairs are needed as negatives, and only "
            f"{free} are left. List only the known links, not every pair."
        )
    barred = inside[:, 0] * shape[1] + inside[:, 1]
    cells: Ints = np.empty(0, dtype=np.int64)
    while len(cells) < count:
        size = max(BATCH, 2 * count)
        drawn = rng.choice(row_ids, size) * shape[1] + rng.choice(column_ids, size)
        cells = np.concatenate([cells, drawn[~np.isin(drawn, barred)]])
        cells = cells[np.sort(np.unique(cells, return_index=True)[1])]
    return np.column_stack(np.divmod(np.sort(cells[:count]), shape[1]))
