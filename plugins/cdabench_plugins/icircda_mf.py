"""iCircDA-MF: graph-regularised factorisation of links that neighbours have filled in."""

import numpy as np
from numpy.random import Generator
from pydantic import Field

from cdabench import Floats, Model, Range, Size, TrainingView, hookimpl
from cdabench_plugins.shared.factorisation import smooth_factorisation
from cdabench_plugins.shared.footprint import grouped_bytes
from cdabench_plugins.shared.fusion import local_steps


class IcircdaMf(Model):
    """Non-negative factorisation of the links, after filling them in from the nearest neighbours.

    Each unknown pair takes the mean of two estimates: the links of the circRNA's nearest
    circRNAs, and those of the disease's nearest diseases, weighted by GIP similarity. The filled
    matrix is factorised with a penalty that keeps the factors of similar nodes close.

    This is a variant. The paper's similarities also draw on disease semantics and genes. The
    equations follow the comparison code of Lan et al. (2023) without two of its defects:
    neighbour sums that carry over from row to row, and update factors that are computed only
    once. The number of rounds is our choice.
    """

    name = "icircda-mf"
    version = 1
    citation = (
        "Wei, Liu. iCircDA-MF: identification of circRNA-disease associations based on matrix "
        "factorization. Briefings in Bioinformatics 21(4):1356-1367, 2020."
    )
    fidelity = "reconstructed"
    quick = {"rank": 8, "rounds": 10}
    search_space = {
        "neighbours": Range(2, 50, log=True),
        "rank": Range(5, 100, log=True),
        "beta": Range(1e-4, 1.0, log=True),
    }

    neighbours: int = Field(2, ge=1)
    """The number of nearest nodes that fill in a node's links. The node itself is eligible."""
    rank: int = Field(70, ge=1)
    """The number of factors."""
    alpha: float = Field(0.002, ge=0)
    """The penalty on the squared scores."""
    beta: float = Field(0.001, ge=0)
    """The penalty on differences between the factors of similar nodes."""
    rounds: int = Field(300, ge=1)
    """The number of multiplicative updates."""

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        links, group = view.circrnas.links.toarray(), view.circrnas.group
        circrna_kernel = view.circrnas.group_similarity("gip")
        disease_kernel = view.diseases.group_similarity("gip")
        by_circrnas = local_steps(circrna_kernel, self.neighbours, group) @ links
        by_diseases = local_steps(disease_kernel, self.neighbours, view.diseases.group) @ links.T
        return smooth_factorisation(
            np.maximum(links, (by_circrnas + by_diseases.T) / 2),
            circrna_kernel,
            disease_kernel,
            group,
            rng,
            rank=self.rank,
            rounds=self.rounds,
            smoothness=self.beta,
            shrinkage=self.alpha,
        )

    def memory(self, size: Size) -> int:
        factors = 8 * 7 * self.rank * (size.circrnas + size.diseases)
        return factors + grouped_bytes(size, squares=3, blocks=5, node_rows=2.5)


@hookimpl
def register_models() -> list[type[Model]]:
    return [IcircdaMf]
