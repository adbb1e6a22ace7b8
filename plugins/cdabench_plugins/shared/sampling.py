"""Drawing linked and unlinked columns for many rows at once."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cdabench import Ints, Pairs

if TYPE_CHECKING:
    from numpy.random import Generator
    from scipy.sparse import csr_array


class Sampler:
    """Uniform draws from the entries, or the gaps, in the rows of a sparse matrix.

    Attributes:
        degree: the number of entries in each row.
        gaps: the number of other columns in each row.
    """

    def __init__(self, matrix: csr_array) -> None:
        matrix = matrix.copy()
        matrix.sum_duplicates()
        self._starts = matrix.indptr.astype(np.int64)
        self._columns = matrix.indices.astype(np.int64)
        self._width: int = matrix.shape[1]
        self.degree: Ints = np.diff(self._starts)
        self.gaps: Ints = self._width - self.degree
        rows = np.repeat(np.arange(len(self.degree)), self.degree)
        gaps_before = self._columns - (np.arange(len(rows)) - self._starts[rows])
        self._keys = rows * self._width + gaps_before

    def linked(self, rows: Ints, rng: Generator) -> Ints:
        """Draw one entry's column for each of ``rows``, which must all have an entry."""
        columns: Ints = self._columns[self._starts[rows] + rng.integers(self.degree[rows])]
        return columns

    def unlinked(self, rows: Ints, rng: Generator) -> Ints:
        """Draw one column without an entry for each of ``rows``, which must all have a gap."""
        # The k-th gap lies k columns in, plus the entries before it, so no draw is ever rejected.
        gap = rng.integers(self.gaps[rows])
        passed = np.searchsorted(self._keys, rows.astype(np.int64) * self._width + gap, "right")
        columns: Ints = gap + passed - self._starts[rows]
        return columns

    def negatives(self, positives: Pairs, times: int, rng: Generator) -> Pairs:
        """Draw ``times`` gaps, with replacement, in the row of each pair. Full rows give none."""
        rows = positives[:, 0]
        rows = np.repeat(rows[self.gaps[rows] > 0], times)
        return np.column_stack([rows, self.unlinked(rows, rng)])
