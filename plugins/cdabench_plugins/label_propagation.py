"""Label propagation over Gaussian interaction profile kernels."""

from numpy.random import Generator
from pydantic import Field

from cdabench import Floats, Model, Range, Size, TrainingView, hookimpl
from cdabench_plugins.shared.footprint import grouped_bytes
from cdabench_plugins.shared.propagation import propagate_both_ways


class LabelPropagation(Model):
    """The training links, spread over each side's GIP kernel and averaged.

    On each side, `W` is the symmetrically normalised GIP kernel, and the scores are the limit of
    `Z = alpha W Z + (1 - alpha) A`, where `A` holds the training links.

    The kernels keep their diagonals, as they do inside `llcdc` and `rnmflp`; the textbook
    method sets them to zero.
    """

    name = "label-propagation"
    version = 1
    citation = (
        "Zhou, Bousquet, Lal, Weston, Schölkopf. Learning with local and global consistency. "
        "NIPS 16:321-328, 2004."
    )
    fidelity = "reconstructed"
    search_space = {"alpha": Range(0.01, 0.99)}

    alpha: float = Field(0.5, gt=0, lt=1)
    """The share of a score that comes from the neighbours."""

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        circrnas = view.circrnas
        scores = propagate_both_ways(
            circrnas.group_similarity("gip"),
            view.diseases.group_similarity("gip"),
            circrnas.links.toarray(),
            self.alpha,
            circrnas.counts,
        )
        return scores[circrnas.group]

    def memory(self, size: Size) -> int:
        return grouped_bytes(size, squares=3.2, blocks=4)


@hookimpl
def register_models() -> list[type[Model]]:
    return [LabelPropagation]
