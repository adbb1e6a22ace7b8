"""Fitting a model for a ranked list, along the same path as in a benchmark run."""

import pickle
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from cdabench.arrays import Floats, Pairs
from cdabench.dataset.dataset import Dataset
from cdabench.dataset.side import RunInputs, SideInputs
from cdabench.errors import InputError, ModelError
from cdabench.models.contract import Model
from cdabench.protocols.assignment import Assignment, Role
from cdabench.protocols.options import SplitOptions
from cdabench.protocols.splits import Split
from cdabench.runs.execution import Execution, available_memory, needed_memory
from cdabench.runs.isolation import FitError
from cdabench.runs.job import Job
from cdabench.runs.pools import LocalPool
from cdabench.runs.task import Scored


class Fitter:
    """Fits one model in one worker, until it is closed."""

    def __init__(self, model: Model, execution: Execution) -> None:
        self.model = model
        self._execution = execution
        self._pool = LocalPool(1, available_memory())

    def close(self) -> None:
        """Stop the worker."""
        self._pool.close()

    def fit(self, split: Split, explained: Callable[[Floats], Pairs] | None = None) -> Scored:
        """Fit a split's first fold. The scores are in the dataset's order."""
        model = self.model
        fold = split.folds[0]
        job = Job(model, split)
        if reason := job.reason_to_skip():
            raise InputError(f"{model.name} cannot run. {reason}")
        task = pickle.dumps(replace(job.fit(fold, self._execution), explained=explained))
        refusal = self._pool.refusal(needed_memory(model, fold))
        outcome: Scored | FitError = refusal or self._pool.submit(task).result()
        if isinstance(outcome, FitError):
            error = ModelError(f"{model.name} failed on {split.dataset.name}. {outcome.cause}")
            error.add_note(outcome.traceback or "")
            raise error
        return outcome


def all_links(dataset: Dataset, seed: int) -> Split:
    """Return a split whose one fold has every link in training."""
    # Nothing is measured on it, so the fold need not class the circRNAs by their inputs.
    bare = replace(dataset, side=SideInputs())
    fold = Assignment(np.full(len(dataset.links), Role.TRAIN)).fold(bare, seed=seed)
    options = SplitOptions.parse(dataset=dataset, protocol="5fold", seed=seed)
    return Split(dataset, options, (fold,), {}, RunInputs(dataset.side))
