"""A control for side links that restate the labels."""

import numpy as np
from numpy.random import Generator

from cdabench import Floats, Model, Size, TrainingView, hookimpl


class NullMirnaPaths(Model):
    """The number of miRNAs that are linked to both the circRNA and the disease.

    It uses no circRNA-disease link. Where a dataset's tables were cut from the same
    (circRNA, miRNA, disease) records, hiding a link leaves the other two sides of its triangle in
    view, and this count finds it. A model that reads miRNA links has to beat this control.
    """

    name = "null-mirna-paths"
    control = True
    inputs = ("mirnas",)

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        from scipy.sparse import csr_array

        mirnas = view.mirnas
        to_mirnas, to_diseases = (
            csr_array((np.ones(len(pairs)), (pairs[:, 0], pairs[:, 1])), shape=shape)
            for pairs, shape in (
                (mirnas.circrna_mirna, (view.shape[0], mirnas.count)),
                (mirnas.mirna_disease, (mirnas.count, view.shape[1])),
            )
        )
        paths: Floats = (to_mirnas @ to_diseases).toarray()
        return paths

    def memory(self, size: Size) -> int:
        # The sparse product can be full, at 16 bytes a pair, beside its dense copy.
        return 24 * size.circrnas * size.diseases


@hookimpl
def register_models() -> list[type[Model]]:
    return [NullMirnaPaths]
