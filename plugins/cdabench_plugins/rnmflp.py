"""RNMFLP: robust non-negative matrix factorisation, then label propagation."""

import numpy as np
from numpy.random import Generator
from pydantic import Field

from cdabench import Floats, Model, Range, Size, TrainingView, hookimpl, similarity
from cdabench_plugins.shared.factorisation import smooth_factorisation
from cdabench_plugins.shared.footprint import grouped_bytes
from cdabench_plugins.shared.lumping import membership
from cdabench_plugins.shared.propagation import propagate, reciprocal, symmetric


class Rnmflp(Model):
    """Robust factorisation of the similarity-smoothed links, followed by label propagation.

    The training links are multiplied by each side's similarity. The larger of the two products,
    with each column rescaled to [0, 1], is factorised under a loss that gives badly fitting rows
    less weight. The mean of that matrix and its approximation is propagated over both sides.
    The similarities are functional and semantic ones, with the GIP kernel wherever those are 0,
    or the GIP kernels alone on a dataset without disease semantics.

    The authors' program has no default settings, so these come from the comparison code of
    Lan et al. (2023). A constant column, which cannot be rescaled, becomes 0. With the same
    settings and random start, our scores are within 2e-8 of those of the authors' program.
    """

    name = "rnmflp"
    version = 1
    optional_inputs = ("semantics",)
    citation = (
        "Peng et al. RNMFLP: predicting circRNA-disease associations based on robust nonnegative "
        "matrix factorization and label propagation. Briefings in Bioinformatics 23(5):bbac155, "
        "2022. doi:10.1093/bib/bbac155"
    )
    fidelity = "authors' code"
    quick = {"rank": 8}
    search_space = {
        "rank": Range(5, 100, log=True),
        "beta": Range(1e-4, 1.0, log=True),
        "gamma": Range(0.05, 0.95),
    }

    rank: int = Field(80, ge=1)
    """The number of factors."""
    beta: float = Field(0.001, ge=0)
    """The penalty on differences between the factors of similar nodes."""
    gamma: float = Field(0.7, gt=0, lt=1)
    """The share of a score that comes from the neighbours."""
    rounds: int = Field(4, ge=1)
    """The number of multiplicative updates."""

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        circrnas, diseases = _similarities(view)
        links, group, counts = view.circrnas.links, view.circrnas.group, view.circrnas.counts
        target = np.maximum(circrnas @ (counts[:, None] * links.toarray()), links @ diseases)
        target = (target - target.min(axis=0)) * reciprocal(np.ptp(target, axis=0))
        seeds = smooth_factorisation(
            target,
            circrnas,
            diseases,
            group,
            rng,
            rank=self.rank,
            rounds=self.rounds,
            smoothness=self.beta,
            robust=True,
        )
        seeds = (seeds + target[group]) / 2
        # Neighbours pass on only the mean of each group; the rest of a circRNA's seed stays put.
        means = membership(group) @ seeds / counts[:, None]
        spread = propagate(symmetric(circrnas, counts), means, self.gamma, counts)
        down = (spread - (1 - self.gamma) * means)[group] + (1 - self.gamma) * seeds
        scores: Floats = (down + propagate(symmetric(diseases), seeds.T, self.gamma).T) / 2
        return scores

    def memory(self, size: Size) -> int:
        per_circrna = 8 * (7 * self.rank + 4 * size.diseases)
        return size.circrnas * per_circrna + grouped_bytes(size, squares=4.2, blocks=5)


def _similarities(view: TrainingView) -> tuple[Floats, Floats]:
    circrnas, diseases = (axis.group_similarity("gip") for axis in (view.circrnas, view.diseases))
    if view.side.semantics is None:
        return circrnas, diseases
    functional = similarity.functional(view.circrnas.profiles, (view.semantics + diseases) / 2)
    return similarity.integrate(functional, circrnas), view.diseases.group_similarity("integrated")


@hookimpl
def register_models() -> list[type[Model]]:
    return [Rnmflp]
