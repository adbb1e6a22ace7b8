"""Rows that may be one molecule, though nothing says so."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from cdabench.arrays import Pairs
from cdabench.data.names.circrnas import is_identity


def possible_twins(
    keys: Sequence[Sequence[str]],
    genes: Sequence[Collection[str]],
    readings: Sequence[Collection[str]] = (),
) -> Pairs | None:
    """Pair each row that has only a common name with the other rows of its host genes.

    A row is also paired with the rows that have one of its other ``readings`` as a key.
    """
    rows_with = defaultdict(list)
    for row, marks in enumerate(zip(keys, genes, strict=True)):
        for mark in (*filter(is_identity, marks[0]), *filter(None, marks[1])):
            rows_with[mark].append(row)
    vague = [(row, genes[row]) for row, own in enumerate(keys) if not any(map(is_identity, own))]
    pairs = {
        (min(row, other), max(row, other))
        for row, marks in (*vague, *enumerate(readings))
        for mark in marks
        for other in rows_with.get(mark, ())
        if other != row
    }
    return np.array(sorted(pairs), dtype=np.int64) if pairs else None
