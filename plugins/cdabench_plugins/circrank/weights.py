"""Learning how much each kind of evidence is worth."""

import numpy as np
from scipy.optimize import minimize

from cdabench import Bools, Floats

USUAL = 0.25
"""The weight that the penalty draws each towards."""
MOST = 5.0
"""No weight is larger, which keeps the odds finite."""


def fit_weights(values: Floats, allowed: Bools, penalty: float) -> Floats:
    """Maximise the penalised likelihood with which a softmax picks each example's disease.

    ``values`` is kinds x choices x examples, and the first choice is the right one. No weight is
    negative: a relative's link is never a reason against a pair.
    """
    if not values.size:
        return np.full(len(values), USUAL)
    margins = (values - values[:, :1]).reshape(len(values), -1).astype(np.float64)

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = np.exp(weights @ margins).reshape(allowed.shape) * allowed
        totals, away = odds.sum(axis=0), weights - USUAL
        value = penalty * away @ away / 2 + np.log(totals).sum()
        return float(value), penalty * away + margins @ (odds / totals).ravel()

    start, bounds = np.full(len(values), USUAL), [(0, MOST)] * len(values)
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-7)
    return np.asarray(best.x)
