"""The tie rule: scores that differ only by rounding error are equal."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from cdabench.arrays import Floats, Ints

DOUBLE = (1e-10, 1e-12)
SINGLE = (2e-6, 1e-6)
"""Tolerances: relative to the score, and relative to the size of the highest scores."""


@dataclass(frozen=True)
class Tolerance:
    """Another score ties with ``s`` if it is within ``relative * |s| + absolute`` of it."""

    relative: float = DOUBLE[0]
    absolute: float = 0.0

    @classmethod
    def suiting(cls, ordered: Floats) -> Self:
        """Choose the tolerance for scores that are sorted in rising order.

        The precision is read from the values, since single-precision results are often widened
        on their way here. Scores of both signs come from subtractions, whose error does not
        shrink with the result, so they also get an absolute part. It follows the 99.9th
        percentile, which masks and outliers leave alone. Scores of one sign get none, so that
        tiny probabilities keep their order.
        """
        sample = ordered[:: max(len(ordered) // 4096, 1)]
        telling = np.concatenate([sample, ordered[:1024], ordered[-1024:]])
        with np.errstate(over="ignore"):
            fits_single = np.array_equal(telling, telling.astype(np.float32))
        whole = np.array_equal(telling, np.rint(telling))
        relative, absolute = SINGLE if fits_single and not whole else DOUBLE
        if not ordered[0] < 0 < ordered[-1]:
            return cls(relative)
        return cls(relative, absolute * abs(float(ordered[int(0.999 * len(ordered))])))

    def bounds(self, scores: Floats) -> tuple[Floats, Floats]:
        """Return the lowest and highest value that tie with each score."""
        scores = scores.astype(np.float64, copy=False)
        width = self.relative * np.abs(scores) + self.absolute
        return scores - width, scores + width

    def standing(self, scores: Floats, ordered: Floats) -> tuple[Ints, Ints]:
        """Count, for each score, the ``ordered`` values above it and those that tie with it."""
        low, high = self.bounds(scores)
        end = np.searchsorted(ordered, high, side="right")
        return len(ordered) - end, end - np.searchsorted(ordered, low, side="left")
