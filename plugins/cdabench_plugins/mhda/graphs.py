"""MHDA's graphs, with one node per group of identical circRNAs and one per disease."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from scipy.sparse import block_array, csr_array, eye_array, vstack

from cdabench import Axis, Floats, Ints, Kind, TrainingView
from cdabench_plugins.mhda.model import Mhda
from cdabench_plugins.shared.attention import Graph, side_by_side
from cdabench_plugins.shared.neighbours import ROUNDING, top_k_with_ties

BLOCK = 256
"""Rows that are ranked at a time, which bounds the memory for it."""


def view_graphs(axis: Axis, third: Kind, model: Mhda) -> list[Graph]:
    """Return the graph of each view of one side."""
    kinds = model.similarities(third)
    return [_similarity_graph(axis.group_similarity(kind), axis.counts, model) for kind in kinds]


def same_type_graph(*sides: Sequence[Graph]) -> Graph:
    """Join the views of each side, and put the sides' nodes one after the other."""
    return side_by_side([reduce(_union, views) for views in sides])


def cross_type_graph(view: TrainingView) -> Graph:
    """Return the training links in both directions, circRNAs before diseases."""
    links = view.circrnas.links
    to_diseases = csr_array(links.T.multiply(view.circrnas.counts))
    counts = csr_array(block_array([[None, links], [to_diseases, None]], format="csr"))
    return Graph(counts, counts.sign())


def _union(left: Graph, right: Graph) -> Graph:
    return Graph(left.counts.maximum(right.counts), left.weights.maximum(right.weights))


def _similarity_graph(similarity: Floats, counts: Ints, model: Mhda) -> Graph:
    blocks = np.split(similarity, range(BLOCK, len(similarity), BLOCK))
    edges = csr_array(vstack([_nearest(rows, counts, model) for rows in blocks]))
    # A node with no similarity even to itself attends to itself alone, not to its whole group.
    loops = csr_array(eye_array(len(counts)))
    weights = edges.maximum(loops)
    parallel = csr_array(edges.sign().multiply(counts)).maximum(loops)
    return Graph(parallel, weights if model.weighted_edges else weights.sign())


def _nearest(rows: Floats, counts: Ints, model: Mhda) -> csr_array:
    """Keep the similarities that are at least each row's k-th largest over all nodes."""
    # Members beyond the k-th of one group cannot move the k-th largest value.
    members = np.minimum(counts, model.neighbours)
    nearest = top_k_with_ties(rows.repeat(members, axis=1), model.neighbours)
    above_threshold = rows > model.threshold * (1 + ROUNDING)
    return csr_array(rows * (nearest[:, members.cumsum() - 1] & above_threshold))
