"""MHDA's graphs. A source is a group of identical nodes, reached by one edge for each member."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import block_array, block_diag, csr_array, eye_array, vstack

from cdabench import Axis, Floats, Ints, Kind
from cdabench_plugins.mhda.parameters import Parameters
from cdabench_plugins.shared.neighbours import ROUNDING, top_k_with_ties

BLOCK = 256
"""Rows that are ranked at a time, which bounds the memory for it."""


class Graph(NamedTuple):
    """Two sparse target x source matrices with entries in the same places.

    Attributes:
        counts: the number of parallel edges.
        weights: a factor on each message, applied after the softmax as in DGL's ``GATConv``.
    """

    counts: csr_array
    weights: csr_array


def view_graph(axis: Axis, kind: Kind, model: Parameters) -> Graph | None:
    """Return a view's group x group graph, or ``None`` if it joins all nodes with equal weight."""
    if not model.uses_values and kind in ("gip", "integrated"):
        return None
    return similarity_graph(axis, kind, model)


def similarity_graph(axis: Axis, kind: Kind, model: Parameters) -> Graph:
    """Join each group to itself and to the groups that are similar to it."""
    # The cosine is positive just where Jaccard is.
    similarity = axis.group_similarity(
        "jaccard" if kind == "cosine" and not model.uses_values else kind
    )
    blocks = np.split(similarity, range(BLOCK, len(similarity), BLOCK))
    edges = csr_array(vstack([_nearest(rows, axis.counts, model) for rows in blocks]))
    # A node with no similarity even to itself attends to itself alone, not to its whole group.
    loops = csr_array(eye_array(len(axis.counts)))
    weights = edges.maximum(loops)
    parallel = csr_array(edges.sign().multiply(axis.counts)).maximum(loops)
    return Graph(parallel, weights if model.weighted_edges else weights.sign())


def between_nodes(graph: Graph, axis: Axis) -> Graph:
    """Restate a graph of :func:`similarity_graph` with one row and one column per node."""
    # An edge reaches all of a group, or is the loop of one member, and so at most half of it.
    whole_group = csr_array(graph.counts.multiply(1 / axis.counts) > 0.75)
    weights = csr_array(graph.weights.multiply(whole_group))[axis.group][:, axis.group]
    weights = weights.maximum(csr_array(eye_array(len(axis))))
    return Graph(weights.sign(), weights)


def cross_type_graph(links: csr_array, counts: Ints) -> Graph:
    """Return the links in both directions. Row i of ``links`` stands for ``counts[i]`` circRNAs."""
    to_diseases = csr_array(links.T.multiply(counts))
    parallel = csr_array(block_array([[None, links], [to_diseases, None]], format="csr"))
    return Graph(parallel, parallel.sign())


def side_by_side(*graphs: Graph) -> Graph:
    """Join graphs into one, with the nodes of each after those of the one before."""
    blocks = (block_diag(matrices, format="csr") for matrices in zip(*graphs, strict=True))
    return Graph(*map(csr_array, blocks))


def _nearest(rows: Floats, counts: Ints, model: Parameters) -> csr_array:
    """Keep the similarities above the threshold that are among each row's k largest, with ties."""
    kept = rows > model.threshold * (1 + ROUNDING)
    if model.neighbours:
        # Members beyond the k-th of one group cannot move the k-th largest value.
        members = np.minimum(counts, model.neighbours)
        nearest = top_k_with_ties(rows.repeat(members, axis=1), model.neighbours)
        kept &= nearest[:, members.cumsum() - 1]
    return csr_array(rows * kept)
