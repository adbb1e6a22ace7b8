"""CD-LNLP: label propagation over linear neighbourhood similarities."""

import numpy as np
from numpy.random import Generator
from pydantic import Field

from cdabench import Axis, Floats, Model, Published, Range, Size, TrainingView, hookimpl
from cdabench_plugins.shared.footprint import grouped_bytes
from cdabench_plugins.shared.lumping import membership
from cdabench_plugins.shared.neighbours import squared_distances, top_k
from cdabench_plugins.shared.propagation import normalise_rows, propagate, reciprocal


class CdLnlp(Model):
    """Label propagation over weights that rebuild each profile from its neighbours.

    Each node starts with random weights `W` on its nearest nodes. For profiles `X` and
    `P = X X^T + mu`, the update `W = W * P / (W P)` moves them towards a non-negative
    combination that gives the node's own profile. The training links are then propagated over
    the weights of each side, and the two results are mixed.

    The authors fix the random start; here it comes from the run's seed. A side whose share of
    the mix is 0, as the diseases' is by default, is not computed.
    """

    name = "cd-lnlp"
    version = 1
    citation = (
        "Zhang et al. Predicting circRNA-disease associations through linear neighborhood label "
        "propagation method. IEEE Access 7, 2019. doi:10.1109/ACCESS.2019.2920942"
    )
    fidelity = "authors' code"
    published = (
        Published(
            {"auc_all": 0.9007, "aupr_all": 0.4487},
            "312 x 40, 331 links",
            "leave-one-out; unknown pairs are scored by a fit on all links",
        ),
    )
    quick = {"rounds": 5}
    search_space = {
        "neighbour_share": Range(0.1, 0.9),
        "alpha": Range(0.05, 0.95),
        "circrna_weight": Range(0.0, 1.0),
    }

    neighbour_share: float = Field(0.9, gt=0, lt=1)
    """The share of a side's nodes that are each node's neighbours; at least one node."""
    mu: float = Field(6.0, ge=1e-3, le=1e6)
    """How firmly each node's weights are held to a sum of 1."""
    rounds: int = Field(50, ge=1)
    """The number of updates of the weights."""
    alpha: float = Field(0.1, gt=0, lt=1)
    """The share of a score that comes from the neighbours."""
    circrna_weight: float = Field(1.0, ge=0, le=1)
    """The share of the circRNA side in the scores; the disease side has the rest."""

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        scores: Floats = np.zeros(view.shape)
        if self.circrna_weight > 0:
            weights = self._weights(view.circrnas, rng)
            scores += self.circrna_weight * propagate(weights, view.links, self.alpha)
        if self.circrna_weight < 1:
            weights = self._weights(view.diseases, rng)
            scores += (1 - self.circrna_weight) * propagate(weights, view.links.T, self.alpha).T
        return scores

    def _weights(self, axis: Axis, rng: Generator) -> Floats:
        weights = rng.random((len(axis), len(axis)))
        closeness = axis.expand(-squared_distances(axis))
        np.fill_diagonal(closeness, closeness.min() - 1)
        weights *= top_k(closeness, max(int(self.neighbour_share * len(axis)), 1))
        del closeness
        # An update scales a node's weights on identical neighbours alike, so their sums suffice.
        start = membership(axis.group) @ weights.T
        weights *= (self._update(axis, start) * reciprocal(start)).T[:, axis.group]
        return normalise_rows(weights)

    def _update(self, axis: Axis, start: Floats) -> Floats:
        """Update a group x node matrix of summed weights, applying P through its sparse factors."""
        profiles, transposed = axis.profiles, axis.profiles.T.tocsr()
        products = (profiles @ transposed).toarray().take(axis.group, axis=1) + self.mu
        sums = start.copy()
        for _ in range(self.rounds):
            rebuilt = profiles @ (transposed @ sums)
            rebuilt += self.mu * sums.sum(axis=0)
            sums *= products
            sums /= rebuilt
        return sums

    def memory(self, size: Size) -> int:
        nodes = size.circrnas**2 + size.diseases**2 + size.circrnas * size.diseases
        return 28 * nodes + grouped_bytes(size, squares=3, blocks=0, node_rows=4)


@hookimpl
def register_models() -> list[type[Model]]:
    return [CdLnlp]
