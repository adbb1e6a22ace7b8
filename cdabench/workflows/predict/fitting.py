"""Fitting a model on all known links, along the same path as in a benchmark run."""

import pickle
from contextlib import closing

import numpy as np

from cdabench.arrays import Floats
from cdabench.data.dataset import Dataset
from cdabench.errors import InputError, ModelError
from cdabench.models.contract import Model
from cdabench.protocols.assignment import Assignment, Role
from cdabench.protocols.options import SplitOptions
from cdabench.protocols.splits import Split
from cdabench.runs.job import Job
from cdabench.workers import memory
from cdabench.workers.execution import Execution
from cdabench.workers.fresh import FitError


def fit_on_all_links(model: Model, dataset: Dataset, seed: int, execution: Execution) -> Floats:
    """Return the scores of all pairs, in the dataset's order. The fit runs in a worker."""
    fold = Assignment(np.full(len(dataset.links), Role.TRAIN)).fold(dataset, seed=seed)
    options = SplitOptions.parse(dataset=dataset, protocol="5fold", seed=seed)
    job, need = Job(model, Split(dataset, options, (fold,), {})), memory.needed(model, fold)
    if reason := job.reason_to_skip():
        raise InputError(f"{model.name} cannot run. {reason}")
    with closing(execution.pool([need])) as pool:
        task = pickle.dumps(job.fit(fold, execution))
        outcome = pool.refusal(need) or pool.outcome(pool.submit(task))
    if isinstance(outcome, FitError):
        error = ModelError(f"{model.name} failed on {dataset.name}. {outcome.cause}")
        error.add_note(outcome.traceback or "")
        raise error
    scores: Floats = outcome[0]
    return scores
