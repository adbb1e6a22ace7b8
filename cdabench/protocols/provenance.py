"""Classes of circRNAs by where their records come from: a paper or a platform, and not biology."""

import re
from bisect import bisect_right
from functools import lru_cache

import numpy as np

from cdabench.arrays import Ints, read_only
from cdabench.dataset.dataset import Dataset

BATCHES = (1947, 9000, 92400)
"""The seven-digit ids at which a new batch starts."""
LISTED_INPUTS = ("mirnas", "sequences")
"""These come from lists of well-studied circRNAs, so having one says where a record is from."""
_COORDINATES = re.compile(r"\d{5,}\D{1,3}\d{5,}")
_NUMBER = re.compile(r"\d{4,}")
_FRAME = re.compile(r"(hsa|circ|rna|chr|[\W_])")


def name_class(name: str) -> str:
    """Return how a name is spelt, and the series of its number, as in ``hsa_circ_0 7:2``.

    Names without a number of four digits are mostly made from a gene's, and form one class.
    """
    if not (found := _NUMBER.search(name)):
        return ""
    parts = _FRAME.split(name.casefold())
    parts[::2] = [part and ("0" if part.isdigit() else "x") for part in parts[::2]]
    number, series = found[0], ""
    if len(number) == 7 and not _COORDINATES.search(name):
        series = f" 7:{bisect_right(BATCHES, int(number)) + 1}"
    elif len(number) == 6 and not _COORDINATES.search(name):
        series = f" 6:{number[0]}"
    return "".join(parts) + series


@lru_cache(maxsize=2)
def provenance(dataset: Dataset) -> Ints:
    """Number the circRNAs by the class of the name that models see, and by their lists."""
    side, classes = dataset.side, np.zeros(dataset.shape[0], dtype=np.int64)
    if side.names is not None:
        classes = np.unique([*map(name_class, side.names.circrnas)], return_inverse=True)[1]
    for name in LISTED_INPUTS:
        if name in side.available:
            classes = 2 * classes + side[name].known
    for column in () if side.catalogues is None else side.catalogues.T:
        classes = 2 * classes + (column > 0)
    return read_only(classes)
