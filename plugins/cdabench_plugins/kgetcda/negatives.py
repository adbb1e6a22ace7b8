"""The pairs that KGETCDA's classifier may not take as negatives."""

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack

from cdabench import TrainingView
from cdabench_plugins.shared.neighbours import top_k
from cdabench_plugins.shared.options import richest_kind

ROWS_AT_ONCE = 256


def avoided_pairs(view: TrainingView, neighbours: int) -> csr_array:
    """Mark each circRNA's diseases, and those of the ``neighbours`` others most similar to it.

    A circRNA for which that would be every disease gets only its own.
    """
    links = view.sparse_links()
    if not neighbours:
        return links
    kind = richest_kind(view)
    similarity, group = view.circrnas.group_similarity(kind), view.circrnas.group
    blocks = []
    for start in range(0, len(group), ROWS_AT_ONCE):
        rows = similarity[group[start : start + ROWS_AT_ONCE]][:, group]
        # Above any similarity, so that a circRNA is always the first of its own neighbours.
        np.fill_diagonal(rows[:, start:], 2)
        blocks.append(csr_array(top_k(rows, neighbours + 1)) @ links)
    avoided = csr_array(vstack(blocks))
    leaves_a_disease = np.diff(avoided.indptr) < view.shape[1]
    return csr_array(links + diags_array(leaves_a_disease.astype(np.float64)) @ avoided)
