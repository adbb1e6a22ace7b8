"""Non-negative matrix factorisation, with factors that vary smoothly over each side's graph."""

import numpy as np
from numpy.random import Generator

from cdabench import Floats, Ints
from cdabench_plugins.shared.lumping import membership

GUARD = 1e-12
"""Keeps the denominators of an empty row or column above zero."""


def smooth_factorisation(
    target: Floats,
    circrna_similarity: Floats,
    disease_similarity: Floats,
    group: Ints,
    rng: Generator,
    *,
    rank: int,
    rounds: int,
    smoothness: float,
    shrinkage: float = 0.0,
    robust: bool = False,
) -> Floats:
    """Approximate ``target`` by multiplicative updates from a uniform start, and return U V^T.

    ``target`` and ``circrna_similarity`` have a row per group. The result has one per circRNA,
    because identical circRNAs start from different factors. ``smoothness`` weighs each graph's
    Laplacian penalty and ``shrinkage`` the squared norm of the result. ``robust`` measures the
    error by the sum of its rows' norms, which are not squared.
    """
    sum_groups = membership(group)
    circrnas, diseases = rng.random((len(group), rank)), rng.random((target.shape[1], rank))
    circrna_graph, disease_graph = smoothness * circrna_similarity, smoothness * disease_similarity
    circrna_degree = (circrna_graph @ np.bincount(group))[group, None]
    disease_degree = disease_graph.sum(axis=1, keepdims=True)
    weights = np.ones((len(group), 1))
    for _ in range(rounds):
        if robust:
            errors = np.linalg.norm(target[group] - circrnas @ diseases.T, axis=1, keepdims=True)
            weights = 1 / np.maximum(2 * errors, GUARD)
        gain = weights * (target @ diseases)[group]
        gain += (circrna_graph @ (sum_groups @ circrnas))[group]
        loss = weights * (circrnas @ ((1 + shrinkage) * diseases.T @ diseases))
        circrnas *= gain / (loss + circrna_degree * circrnas + GUARD)

        weighted = weights * circrnas
        gain = target.T @ (sum_groups @ weighted) + disease_graph @ diseases
        loss = diseases @ ((1 + shrinkage) * (circrnas.T @ weighted))
        diseases *= gain / (loss + disease_degree * diseases + GUARD)
    return circrnas @ diseases.T
