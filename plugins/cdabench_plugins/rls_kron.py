"""Regularised least squares on the Kronecker product of two GIP kernels."""

import numpy as np
from numpy.random import Generator

from cdabench import Floats, Model, Size, TrainingView, hookimpl
from cdabench_plugins.shared.footprint import grouped_bytes
from cdabench_plugins.shared.ridge import GipRidge


class RlsKron(GipRidge):
    """Kernel ridge regression over pairs, on the product of the two GIP kernels (RLS-Kron).

    Two pairs are as similar as their circRNAs times their diseases. The regression is solved in
    the eigenvectors of the two kernels, so the pair x pair kernel is never formed. Eigenvalues
    that rounding has made negative are set to zero.

    The paper predicts drug targets and can mix other kernels in; this model uses the links alone.
    With `sigma=0.2` it is what the comparison code of Lan et al. (2023) runs as DWNN-RLS.
    """

    name = "rls-kron"
    version = 1

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        circrnas = view.circrnas
        root = np.sqrt(circrnas.counts)[:, None]
        row_values, rows = np.linalg.eigh(root * circrnas.group_similarity("gip") * root.T)
        column_values, columns = np.linalg.eigh(view.diseases.group_similarity("gip"))
        values = np.outer(row_values.clip(0), column_values.clip(0))
        spectrum = rows.T @ (root * (circrnas.links @ columns))
        scores: Floats = rows @ (values / (values + self.sigma) * spectrum) @ columns.T / root
        return scores[circrnas.group]

    def memory(self, size: Size) -> int:
        return grouped_bytes(size, squares=6, blocks=5)


@hookimpl
def register_models() -> list[type[Model]]:
    return [RlsKron]
