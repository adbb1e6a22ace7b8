"""KATZHCDA: the Katz index on the graph of circRNAs and diseases."""

from typing import Self

from numpy.random import Generator
from pydantic import Field, model_validator

from cdabench import Floats, Model, Published, Size, TrainingView, hookimpl
from cdabench_plugins.shared.footprint import grouped_bytes

BETA = 0.01


class Katzhcda(Model):
    """Damped counts of the short walks from a circRNA to a disease.

    The graph joins circRNAs by their GIP kernel `Kc`, diseases by theirs, `Kd`, and the two by
    the training links `A`. With walks of up to two steps the scores are
    `beta A + beta^2 (Kc A + A Kd)`.

    The paper also mixes in circRNA expression and disease phenotype similarities. This is the
    GIP-only form in the comparison code of Lan et al. (2023).
    """

    name = "katzhcda"
    version = 1
    citation = (
        "Fan et al. Prediction of circRNA-disease associations using KATZ model based on "
        "heterogeneous networks. 2018. PMC6299360"
    )
    fidelity = "reconstructed"
    published = (
        Published({"auc": 0.7936}, "the authors' matrix", "5-fold"),
        Published({"auc": 0.8469}, "the authors' matrix", "leave-one-out"),
    )
    search_space = {"length": [2, 3, 4]}

    length: int = Field(2, ge=2, le=10)
    """The number of steps of the longest walks."""
    beta: float = Field(BETA, ge=1e-6, le=1)
    """The damping of each step. It needs a `length` of 3 or more."""

    @model_validator(mode="after")
    def _beta_has_an_effect(self) -> Self:
        if self.length == 2 and self.beta != BETA:
            raise ValueError("beta leaves the order of unknown pairs alone unless length is over 2")
        return self

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        from scipy.sparse import diags_array

        links, counts = view.circrnas.links, diags_array(view.circrnas.counts, dtype=float)
        circrna_kernel = view.circrnas.group_similarity("gip")
        disease_kernel = view.diseases.group_similarity("gip")
        # Walks that end at each disease. Those of one step stay sparse, which saves most time.
        weighted, from_diseases = counts @ links, disease_kernel
        scores: Floats = self.beta * links.toarray()
        for steps in range(2, self.length + 1):
            from_circrnas = (weighted.T @ circrna_kernel).T + links @ from_diseases
            from_diseases = links.T @ weighted + disease_kernel @ from_diseases
            weighted = counts @ from_circrnas
            scores += self.beta**steps * from_circrnas
        return scores[view.circrnas.group]

    def memory(self, size: Size) -> int:
        return grouped_bytes(size, squares=1.5, blocks=5)


@hookimpl
def register_models() -> list[type[Model]]:
    return [Katzhcda]
