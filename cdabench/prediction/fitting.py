"""Fitting a model on all known links, along the same path as in a benchmark run."""

from contextlib import closing
from functools import partial

import cloudpickle
import numpy as np

from cdabench.arrays import Floats
from cdabench.data.dataset import Dataset
from cdabench.data.side import SideInputs
from cdabench.errors import InputError, ModelError
from cdabench.models.contract import Model
from cdabench.models.registry import missing_inputs
from cdabench.models.scoring import checked_scores
from cdabench.protocols.assignment import Assignment, Role
from cdabench.protocols.fold import Fold
from cdabench.runs import memory
from cdabench.runs.options import Execution
from cdabench.runs.worker import Failure


def fit_on_all_links(model: Model, dataset: Dataset, seed: int, execution: Execution) -> Floats:
    """Return the scores of all pairs, in the dataset's order. The fit runs in a worker."""
    if missing := missing_inputs(model, dataset.side.available):
        raise InputError(f"{dataset.name} lacks {' and '.join(missing)}, which {model.name} needs.")
    if reason := model.unavailable():
        raise InputError(f"{model.name} cannot run here. {reason}")
    fold = Assignment(np.full(len(dataset.links), Role.TRAIN)).fold(dataset, seed=seed)
    task = partial(_fit, model, fold, dataset.side.select(model.used_inputs()), execution.device)
    need = memory.needed(model, fold)
    with closing(execution.pool([need])) as pool:
        outcome: Floats | Failure = pool.refusal(need) or pool.outcome(
            pool.submit(cloudpickle.dumps(task))
        )
    if isinstance(outcome, Failure):
        error = ModelError(f"{model.name} failed on {dataset.name}. {outcome.cause}")
        error.add_note(outcome.traceback or "")
        raise error
    return outcome


def _fit(model: Model, fold: Fold, side: SideInputs, device: str) -> Floats:
    return fold.restore(checked_scores(model, fold.view(side, side.available, device), fold.rng()))
