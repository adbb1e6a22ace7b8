"""Helpers for a model's own tests: fit it in this process and leave no record."""

from cdabench.dataset.dataset import Dataset
from cdabench.dataset.demo import synthetic_dataset
from cdabench.importing.loading import split
from cdabench.importing.supply import find_inputs
from cdabench.metrics.evaluation import evaluate_fold
from cdabench.metrics.values import Undefined
from cdabench.model_files.loading import ModelLike, get_model
from cdabench.models.contract import checked_scores
from cdabench.models.view import TrainingView
from cdabench.protocols.fold import Fold
from cdabench.testing.checks import fit_here

__all__ = ["first_view", "fit_here", "measure_fold", "synthetic_dataset"]


def first_view(dataset: Dataset | None = None) -> TrainingView:
    """Return the first ``5fold`` view of ``dataset`` (default ``demo``), with all its inputs."""
    dataset = dataset or synthetic_dataset()
    return split(dataset, "5fold").folds[0].view(dataset.side, dataset.side.available)


def measure_fold(model: ModelLike, dataset: Dataset, fold: Fold) -> dict[str, float | None]:
    """Fit ``model`` on one fold and return its metrics; ``None`` where one is undefined."""
    model = get_model(model)
    side = find_inputs(dataset, model.used_inputs(), {}, refuse_leaks=False).side
    scores = checked_scores(model, fold.view(side, model.used_inputs()), fold.rng())
    metrics = evaluate_fold(fold.restore(scores), fold).metrics
    return {key: None if isinstance(value, Undefined) else value for key, value in metrics.items()}
