"""Classes of RNAs by where their records come from: a paper or a platform, and not biology."""

from functools import lru_cache

import numpy as np

from cdabench.arrays import Ints, read_only
from cdabench.dataset.dataset import Dataset

LISTED_INPUTS = ("mirnas", "sequences")
"""These come from lists of well-studied circRNAs, so having one says where a record is from."""


@lru_cache(maxsize=2)
def provenance(dataset: Dataset) -> Ints:
    """Number the RNAs by the class of the name that models see, and by their lists."""
    side, classes = dataset.side, np.zeros(dataset.shape[0], dtype=np.int64)
    if side.names is not None:
        by_name = [dataset.kind.name_class(name) for name in side.names.circrnas]
        classes = np.unique(by_name, return_inverse=True)[1]
    for name in LISTED_INPUTS:
        if name in side.available:
            classes = 2 * classes + side[name].known
    for column in () if side.catalogues is None else side.catalogues.T:
        classes = 2 * classes + (column > 0)
    return read_only(classes)
