"""Regularised least squares on Gaussian interaction profile kernels."""

import numpy as np
from numpy.random import Generator

from cdabench import Axis, Floats, Model, Size, TrainingView, hookimpl
from cdabench_plugins.shared.footprint import grouped_bytes
from cdabench_plugins.shared.ridge import GipRidge


class GipRls(GipRidge):
    """Kernel ridge regression on each side's GIP kernel, averaged (RLS-avg).

    With training links `A` and GIP kernels `Kc` and `Kd`, the scores are
    `(Kc (Kc + sigma I)^-1 A + A (Kd + sigma I)^-1 Kd) / 2`.

    The paper predicts drug targets and can mix chemical and genomic kernels into the GIP
    kernels. This model uses the links alone.
    """

    name = "gip-rls"
    version = 1

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        links = view.circrnas.links.toarray()
        scores = self._fit(view.circrnas, links) + self._fit(view.diseases, links.T).T
        return (scores / 2)[view.circrnas.group]

    def _fit(self, axis: Axis, targets: Floats) -> Floats:
        from scipy.linalg import cho_factor, cho_solve

        # A group of identical rows is one observation with a smaller penalty.
        penalty = self.sigma / axis.counts
        system = axis.group_similarity("gip").T.copy(order="F")
        system[np.diag_indices_from(system)] += penalty
        dual: Floats = cho_solve(cho_factor(system, overwrite_a=True), targets)
        return targets - penalty[:, None] * dual

    def memory(self, size: Size) -> int:
        return grouped_bytes(size, squares=2.2, blocks=4)


@hookimpl
def register_models() -> list[type[Model]]:
    return [GipRls]
