"""LLCDC: label propagation over locality-constrained linear codes."""

import numpy as np
from numpy.random import Generator
from pydantic import Field

from cdabench import (
    Axis,
    Floats,
    Model,
    Published,
    Range,
    Size,
    TrainingView,
    distinct_rows,
    hookimpl,
)
from cdabench_plugins.shared.footprint import grouped_bytes
from cdabench_plugins.shared.propagation import propagate_both_ways


class Llcdc(Model):
    """Label propagation over the GIP kernels and over graphs from locality-constrained coding.

    Each profile is rebuilt as a combination of all profiles, with weights that sum to 1 and are
    penalised by the squared GIP similarity. The positive weights, made symmetric, are a second
    graph for each side. The scores are the mean of label propagation over the four graphs.

    This is a variant, after the comparison code of Lan et al. (2023). By its abstract, the paper
    uses cosine similarity in the coding and semantic similarities as the other two graphs.
    We add `ridge` to each penalty: for a node with many links the similarities nearly vanish,
    and rounding error would decide the weights.
    """

    name = "llcdc"
    version = 1
    citation = (
        "Ge, Yang, Gang, Fan, Zhao. Predicting human disease-associated circRNAs based on "
        "locality-constrained linear coding. Genomics 112(2):1335-1342. "
        "doi:10.1016/j.ygeno.2019.08.001"
    )
    fidelity = "reconstructed"
    published = (Published({"auc": 0.9177}, "the authors' matrix", "5-fold"),)
    search_space = {"theta": Range(0.05, 0.95), "ridge": Range(1e-6, 1.0, log=True)}

    theta: float = Field(0.5, gt=0, lt=1)
    """The share of a score that comes from the neighbours."""
    ridge: float = Field(1e-6, ge=1e-8)
    """The least penalty on a squared weight."""

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        axes = view.circrnas, view.diseases
        links, counts = view.circrnas.links.toarray(), view.circrnas.counts
        graphs = [axis.group_similarity("gip") for axis in axes], map(self._codes, axes)
        by_kernels, by_codes = (
            propagate_both_ways(circrnas, diseases, links, self.theta, counts)
            for circrnas, diseases in graphs
        )
        return ((by_kernels + by_codes) / 2)[view.circrnas.group]

    def _codes(self, axis: Axis) -> Floats:
        from scipy.linalg import cho_factor, cho_solve

        # Identical diseases are merged too, or the solver would give them unequal weights.
        first, merged = distinct_rows(axis.profiles.toarray())
        counts = np.bincount(merged, axis.counts)
        products = (axis.profiles[first] @ axis.profiles[first].T).toarray()
        penalties = (axis.group_similarity("gip")[np.ix_(first, first)] ** 2 + self.ridge) / counts
        codes = np.empty_like(products)
        for node, own in enumerate(products):
            system = products - own
            system -= (own - own[node])[:, None]
            system[np.diag_indices_from(system)] += penalties[node]
            factor = cho_factor(system.T, lower=True, overwrite_a=True, check_finite=False)
            weights = cho_solve(factor, np.ones(len(own)), check_finite=False)
            codes[node] = (weights / weights.sum() / counts).clip(0)
        graph: Floats = (codes + codes.T)[np.ix_(merged, merged)] / 2
        return graph

    def memory(self, size: Size) -> int:
        return grouped_bytes(size, squares=7, blocks=5) + 16 * size.circrnas * size.diseases


@hookimpl
def register_models() -> list[type[Model]]:
    return [Llcdc]
