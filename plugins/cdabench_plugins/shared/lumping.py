"""Moving between one row per node and one row per group of identical nodes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cdabench import Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def membership(group: Ints) -> csr_array:
    """Return the group x node 0/1 matrix, which sums the rows of each group."""
    from scipy.sparse import csr_array

    return csr_array((np.ones(len(group)), (group, np.arange(len(group)))))
