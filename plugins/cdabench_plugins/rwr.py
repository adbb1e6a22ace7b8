"""Random walk with restart on the graph of circRNAs and diseases."""

import numpy as np
from numpy.random import Generator
from pydantic import Field

from cdabench import Axis, Floats, Model, Published, Range, Size, TrainingView, hookimpl
from cdabench_plugins.shared.footprint import grouped_bytes
from cdabench_plugins.shared.propagation import normalise_columns, normalise_rows


class Rwr(Model):
    """A random walk for each disease, which restarts at the disease's known circRNAs.

    A step follows the GIP kernel of its own side or, with chance `jump`, a training link to the
    other side. With these chances in the rows of `W` and the starts in `P0`, the model repeats
    `P = (1 - restart) W P + restart P0`. A disease without a training link scores 0 everywhere.

    A true walk would multiply by the transpose of `W`. This model keeps the form in the
    comparison code of Lan et al., because later papers quote that code's figures.
    """

    name = "rwr"
    version = 1
    citation = (
        "As run by Lan, Dong, Zhang, Li, Chen, Liu, Wang, Chen. Benchmarking of computational "
        "methods for predicting circRNA-disease associations. Briefings in Bioinformatics "
        "24(1):bbac613, 2023. doi:10.1093/bib/bbac613"
    )
    fidelity = "reconstructed"
    published = (
        Published(
            {"rank_auc": 0.8045},
            "CircR2Disease, 533 x 89",
            "5-fold, kernels rebuilt in each fold; recorded in the code of Lan et al., and not "
            "checked against their paper",
        ),
    )
    search_space = {"jump": Range(0.05, 0.95), "restart": Range(0.05, 0.95)}

    jump: float = Field(0.7, ge=0, lt=1)
    """The chance that a node with a training link steps to the other side."""
    restart: float = Field(0.5, ge=0.01, lt=1)
    """The chance of returning to the start."""
    tolerance: float = Field(1e-6, ge=1e-14, le=1e-2)
    """The walk ends once its summed absolute change, per pair, is below this."""

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        from scipy.sparse import csr_array

        links, counts = view.circrnas.links.toarray(), view.circrnas.counts
        among_circrnas, among_diseases = self._within(view.circrnas), self._within(view.diseases)
        start = normalise_columns(links, counts)
        to_diseases = csr_array(self.jump * normalise_rows(links))
        to_circrnas = csr_array(self.jump * start.T * counts)

        circrnas, diseases = start, np.zeros_like(among_diseases)
        change, onward = np.inf, 1 - self.restart
        while change >= self.tolerance * view.shape[0] * view.shape[1]:
            next_circrnas = onward * (among_circrnas @ circrnas + to_diseases @ diseases)
            next_circrnas += self.restart * start
            next_diseases = onward * (among_diseases @ diseases + to_circrnas @ circrnas)
            change = (counts @ np.abs(next_circrnas - circrnas)).sum()
            change += np.abs(next_diseases - diseases).sum()
            circrnas, diseases = next_circrnas, next_diseases
        return circrnas[view.circrnas.group]

    def _within(self, axis: Axis) -> Floats:
        """Return the chance of a step from a node to each group of its own side."""
        steps = normalise_rows(axis.group_similarity("gip") * axis.counts)
        steps[axis.degree[axis.first] > 0] *= 1 - self.jump
        return steps

    def memory(self, size: Size) -> int:
        return grouped_bytes(size, squares=3.2, blocks=6)


@hookimpl
def register_models() -> list[type[Model]]:
    return [Rwr]
