"""NCPCDA: network consistency projection."""

import numpy as np
from numpy.random import Generator

from cdabench import Floats, Model, Published, Size, TrainingView, hookimpl
from cdabench_plugins.shared.footprint import grouped_bytes
from cdabench_plugins.shared.options import richest_kind

UNKNOWN = 1e-30
"""The authors' value for an unknown pair. Scaled to length 1, an empty row is then uniform."""


class Ncpcda(Model):
    """Each side's similarities, projected on the training links.

    With training links `X`, circRNA similarity `Sc` and disease similarity `Sd`, the score of
    circRNA `i` and disease `j` is
    `((Sc X)[i, j] / |X[:, j]| + (X Sd)[i, j] / |X[i, :]|) / (|Sc[i, :]| + |Sd[:, j]|)`.
    `Sc` is functional and `Sd` semantic similarity, with the GIP kernel wherever those are 0.
    The method has no parameters.

    The authors always have disease semantics. On a dataset without them, both similarities are
    the GIP kernels. With semantics, our scores equal those of the authors' program up to rounding.
    """

    name = "ncpcda"
    version = 1
    optional_inputs = ("semantics",)
    citation = (
        "Li, Yue, Liang, Xiao, Ding, Luo. NCPCDA: network consistency projection for "
        "circRNA-disease association prediction. RSC Advances 9(57):33222-33228, 2019. "
        "doi:10.1039/C9RA06133A"
    )
    fidelity = "authors' code"
    published = (
        Published({"auc": 0.9201}, "CircR2Disease, 585 x 88", "5-fold"),
        Published({"auc": 0.9541}, "CircR2Disease, 585 x 88", "leave-one-out"),
    )

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        kind = richest_kind(view)
        circrnas, diseases = (
            axis.group_similarity(kind) for axis in (view.circrnas, view.diseases)
        )
        counts = view.circrnas.counts
        links = np.maximum(view.circrnas.links.toarray(), UNKNOWN)
        by_circrnas = circrnas @ (counts[:, None] * links) / np.sqrt(counts @ links**2)
        by_diseases = links @ diseases / np.linalg.norm(links, axis=1, keepdims=True)
        lengths = np.sqrt(circrnas**2 @ counts)[:, None] + np.linalg.norm(diseases, axis=0)
        scores: Floats = (by_circrnas + by_diseases) / lengths
        return scores[view.circrnas.group]

    def memory(self, size: Size) -> int:
        return grouped_bytes(size, squares=4.2, blocks=5)


@hookimpl
def register_models() -> list[type[Model]]:
    return [Ncpcda]
