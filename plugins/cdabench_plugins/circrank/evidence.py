"""A kind of evidence: a number for each pair, and the words that say it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from cdabench import Floats, Ints, Reason

FAINT = 0.005
"""A smaller effect on a score is no reason."""


class Fact(NamedTuple):
    """A sentence on this disease or its organ. The other fields are those of a ``Reason``."""

    text: str
    links: Sequence[tuple[int, int]] = ()
    direction: int = 0


type Words = Fact | None


def no_words(row: int, column: int, in_favour: bool) -> None:
    """Stand for evidence that counts in the score, but says nothing of this disease or organ."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """circRNA ``i`` has row ``group[i]`` of ``table``, in which 0 is an average disease.

    ``words(row, column, in_favour)`` says what it holds on a pair. The evidence of a circRNA's own
    links has ``hidden`` too: for each example, its row of ``table`` without that example's link.
    """

    table: Floats
    group: Ints
    words: Callable[[int, int, bool], Words]
    hidden: Ints | None = None

    def of_examples(self, rows: Ints, columns: Ints) -> Floats:
        """Return the evidence on each example's circRNA, for a column of diseases each."""
        group = self.group[rows] if self.hidden is None else self.hidden
        return self.table[group, columns]


def centred(table: Floats, popularity: Floats) -> Floats:
    """Take from each row its mean over diseases, in place.

    So a circRNA gains nothing by having much evidence, only by having more for one disease.
    """
    table -= (table @ popularity)[:, None]
    return table


def weighted_sum(kinds: Iterable[Evidence], weights: Floats, start: Floats, height: int) -> Floats:
    """Add the evidence up for all pairs, a block of rows at a time."""
    scores, step = np.tile(start, (height, 1)), max(2**16 // len(start), 1)
    for kind, weight in zip(kinds, weights.tolist(), strict=True):
        for top in range(0, height, step):
            scores[top : top + step] += weight * kind.table[kind.group[top : top + step]]
    return scores


def reasons(kinds: Sequence[Evidence], weights: Floats, row: int, column: int) -> Iterator[Reason]:
    """Yield the evidence on a pair in words."""
    for kind, weight in zip(kinds, weights.tolist(), strict=True):
        effect = weight * kind.table.item(kind.group.item(row), column)
        if abs(effect) >= FAINT and (words := kind.words(row, column, effect > 0)):
            yield Reason(words.text, effect, words.links, words.direction)


def without_empty_rows(counts: csr_array) -> tuple[csr_array, Ints]:
    """Return an empty row and then those that hold anything, and each old row's place."""
    filled = np.diff(counts.indptr) > 0
    starts = np.concatenate([[0, 0], counts.indptr[1:][filled]])
    kept = csr_array(
        (counts.data, counts.indices, starts), shape=(len(starts) - 1, counts.shape[1])
    )
    return kept, filled.cumsum() * filled
