"""GATCL2CD's graph, in one reduced form for training and another for scoring."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack, vstack

from cdabench import Floats, Ints, TrainingView
from cdabench_plugins.shared.options import richest_kind


@dataclass(frozen=True)
class Graph:
    """A target x source matrix of edge counts, and the group of each of its nodes.

    Groups of circRNAs are numbered first, and then the diseases.
    """

    edges: csr_array
    group: Ints


def similarities(view: TrainingView) -> tuple[Floats, Floats]:
    """Return the similarities between groups of circRNAs and between diseases."""
    kind = richest_kind(view)
    return view.circrnas.group_similarity(kind), view.diseases.group_similarity(kind)


def scoring_graph(view: TrainingView, threshold: float) -> Graph:
    """One node per group: without dropout, the circRNAs of a group cannot be told apart."""
    counts = np.concatenate([view.circrnas.counts, view.diseases.counts])
    edges = _between_groups(view, threshold) @ diags_array(counts.astype(np.float64))
    return Graph(csr_array(edges), np.arange(len(counts)))


def training_graph(view: TrainingView, threshold: float) -> tuple[Graph, Ints]:
    """Keep the edges that can reach the loss, and say where each circRNA and disease went.

    circRNAs without a link are in no training pair, so their outputs are never read. They form
    the largest clique by far, and stay only as sources, if any other node attends to them.
    """
    group = np.concatenate([view.circrnas.group, len(view.circrnas.counts) + view.diseases.group])
    read = np.concatenate([view.circrnas.degree > 0, np.ones(view.shape[1], dtype=bool)])
    edges = _between_groups(view, threshold)[group[read]][:, group].tocoo()
    kept = read.copy()
    kept[edges.col] = True
    place = np.cumsum(kept) - 1
    ends = place[read][edges.row], place[edges.col]
    return Graph(csr_array((edges.data, ends), shape=(kept.sum(), kept.sum())), group[kept]), place


def _between_groups(view: TrainingView, threshold: float) -> csr_array:
    circrnas, diseases = (
        csr_array((similarity > threshold).astype(np.float64)) for similarity in similarities(view)
    )
    links = view.circrnas.links
    return csr_array(vstack([hstack([circrnas, links]), hstack([links.T, diseases])]))
