"""Calling a model and checking what it returns."""

import numpy as np

from cdabench.arrays import Floats
from cdabench.errors import ModelError
from cdabench.models.contract import Model
from cdabench.models.view import TrainingView


def checked_scores(model: Model, view: TrainingView, rng: np.random.Generator) -> Floats:
    """Fit ``model`` and return its scores, or raise ``ModelError`` if they are unusable."""
    returned = model.score(view, rng)
    scores = np.asarray(returned)
    if scores.dtype.kind not in "biuf":
        raise ModelError(
            f"{model.name} returned {type(returned).__name__} ({scores.dtype}), "
            "not a dense matrix of real numbers."
        )
    if scores.shape != view.shape:
        raise ModelError(
            f"{model.name} returned scores of shape {scores.shape}, not {view.shape}. "
            "Rows are circRNAs and columns are diseases."
        )
    if bad := scores.size - np.count_nonzero(np.isfinite(scores)):
        raise ModelError(
            f"{model.name} returned {bad} NaN or infinite scores. "
            "Check for division by the degree of a circRNA or disease with no training link."
        )
    return scores if scores.dtype == np.float32 else scores.astype(np.float64, copy=False)
