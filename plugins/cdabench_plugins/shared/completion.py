"""The steps of low-rank completion in [0, 1], on a matrix without its repeated rows and columns.

Entrywise operations keep identical rows identical, and so does shrinking the singular values.
With each entry weighted by the root of the number of cells it stands for, the small matrix has
the norm and the non-zero singular values of the whole one.
"""

from collections.abc import Callable

import numpy as np

from cdabench import Floats, Ints, distinct_rows


class Lumped:
    """A matrix whose rows and columns stand for ``row_counts`` and ``column_counts`` copies.

    Attributes:
        values: its distinct rows and columns. The methods take matrices of this shape.
    """

    def __init__(self, matrix: Floats, row_counts: Ints, column_counts: Ints) -> None:
        rows, self._row_of = distinct_rows(matrix)
        columns, self._column_of = distinct_rows(matrix[rows].T)
        self.values: Floats = matrix[np.ix_(rows, columns)]
        self._weights = np.outer(
            np.sqrt(np.bincount(self._row_of, row_counts)),
            np.sqrt(np.bincount(self._column_of, column_counts)),
        )

    def expand(self, values: Floats) -> Floats:
        """Return ``values`` in the shape of the matrix that was given."""
        return values.take(self._row_of, axis=0).take(self._column_of, axis=1)

    def norm(self, values: Floats) -> float:
        """Return the Frobenius norm of the whole matrix."""
        return float(np.linalg.norm(values * self._weights))

    def map_singular_values(self, values: Floats, change: Callable[[Floats], Floats]) -> Floats:
        """Apply ``change`` to the falling singular values of the whole matrix. It must keep 0."""
        left, singular, right = np.linalg.svd(values * self._weights, full_matrices=False)
        changed = change(singular)
        kept = changed > 0
        rebuilt: Floats = (left[:, kept] * changed[kept]) @ right[kept] / self._weights
        return rebuilt


def bounded_fit(estimate: Floats, known: Floats, fit: float, penalty: float) -> Floats:
    """Pull ``estimate`` towards the non-zero entries of ``known``, and clip it to [0, 1]."""
    pulled = estimate + fit / (fit + penalty) * (known != 0) * (known - estimate)
    clipped: Floats = np.clip(pulled, 0, 1)
    return clipped
