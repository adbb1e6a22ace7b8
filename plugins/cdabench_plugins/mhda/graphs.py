"""MHDA's graphs, with one node per group of identical circRNAs and one per disease.

Each is a sparse target x source matrix whose entries count the source group's members.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from scipy.sparse import block_array, block_diag, csr_array, diags_array, vstack

from cdabench import Axis, Floats, Ints, Kind, TrainingView
from cdabench_plugins.mhda.model import Mhda
from cdabench_plugins.shared.neighbours import ROUNDING, top_k_with_ties

BLOCK = 256
"""Rows that are ranked at a time, which bounds the memory for it."""


def view_graphs(axis: Axis, third: Kind, model: Mhda) -> list[csr_array]:
    """Return the graph of each view of one side."""
    kinds = model.similarities(third)
    return [_similarity_graph(axis.group_similarity(kind), axis.counts, model) for kind in kinds]


def same_type_graph(*sides: Sequence[csr_array]) -> csr_array:
    """Join the views of each side, and put the sides' nodes one after the other."""
    unions = [reduce(lambda left, right: left.maximum(right), views) for views in sides]
    return csr_array(block_diag(unions, format="csr"))


def cross_type_graph(view: TrainingView) -> csr_array:
    """Return the training links in both directions, circRNAs before diseases."""
    links = view.circrnas.links
    to_diseases = csr_array(links.T.multiply(view.circrnas.counts))
    return csr_array(block_array([[None, links], [to_diseases, None]], format="csr"))


def _similarity_graph(similarity: Floats, counts: Ints, model: Mhda) -> csr_array:
    blocks = np.split(similarity, range(BLOCK, len(similarity), BLOCK))
    edges = csr_array(vstack([_nearest(rows, counts, model) for rows in blocks]))
    if not model.weighted_edges:
        edges = edges.sign()
    # Every node attends to itself with weight 1, whatever its group's other members get.
    own_weight = diags_array(1 - edges.diagonal())
    return csr_array(edges.multiply(counts) + own_weight)


def _nearest(rows: Floats, counts: Ints, model: Mhda) -> csr_array:
    """Keep the similarities that are at least each row's k-th largest over all nodes."""
    # Members beyond the k-th of one group cannot move the k-th largest value.
    members = np.minimum(counts, model.neighbours)
    nearest = top_k_with_ties(rows.repeat(members, axis=1), model.neighbours)
    above_threshold = rows > model.threshold * (1 + ROUNDING)
    return csr_array(rows * (nearest[:, members.cumsum() - 1] & above_threshold))
