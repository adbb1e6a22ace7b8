"""CRPGCN's node features: restart walks and links, reduced and passed once over the graph.

Everything has one row per circRNA group, followed by one row per disease.
"""

import numpy as np
from scipy.linalg import block_diag

from cdabench import Axis, Floats, Ints, TrainingView
from cdabench_plugins.crpgcn.parameters import Parameters
from cdabench_plugins.shared.neighbours import top_k
from cdabench_plugins.shared.propagation import normalise_rows, propagate, symmetric

NEGLIGIBLE = 1e-12
"""A component with less than this share of the first one's variance is rounding error."""


def component_count(model: Parameters, view: TrainingView) -> int:
    """Return the number of components on each side, those beyond the rank included."""
    return max(int(model.components * sum(view.shape)), 1)


def convolved_features(model: Parameters, view: TrainingView) -> Floats:
    """Return the graph times the features, which no weight changes."""
    circrnas, diseases = view.circrnas, view.diseases
    sides = (
        principal_components(
            np.hstack([sorted_walks(axis, model.restart), axis.links.toarray()]),
            axis.counts,
            component_count(model, view),
        )
        for axis in (circrnas, diseases)
    )
    features = normalise_rows(block_diag(*sides))
    if model.graph == "identity":
        return features
    links = circrnas.links.toarray()
    graph = np.block(
        [[circrnas.group_similarity("gip"), links], [links.T, diseases.similarity("gip")]]
    )
    counts = np.concatenate([circrnas.counts, diseases.counts])
    convolved: Floats = features + (symmetric(graph, counts) * counts) @ features
    return convolved


def sorted_walks(axis: Axis, restart: float) -> Floats:
    """Return where a restart walk from each group's first node ends up, largest chance first."""
    step = normalise_rows(axis.group_similarity("gip"), axis.counts)
    # All but the restarts themselves is shared evenly by the nodes of a group.
    walks = (1 - restart) * propagate(step, step, 1 - restart, axis.counts)[:, axis.group]
    walks[np.arange(len(walks)), axis.first] += restart
    return -np.sort(-walks)


def principal_components(rows: Floats, counts: Ints, limit: int) -> Floats:
    """Project on the first ``limit`` components, each signed so its largest loading is positive."""
    centred = rows - np.average(rows, axis=0, weights=counts)
    weighted = centred * np.sqrt(counts)[:, None]
    # There are fewer rows than columns, so the rows' Gram matrix is the smaller problem.
    variances, vectors = np.linalg.eigh(weighted @ weighted.T)
    kept = np.flatnonzero(variances > NEGLIGIBLE * max(variances[-1], 1))[::-1][:limit]
    loadings = (vectors[:, kept] / np.sqrt(variances[kept])).T @ weighted
    projected: Floats = centred @ loadings.T * np.sign(loadings[top_k(np.abs(loadings), 1)])
    return projected
