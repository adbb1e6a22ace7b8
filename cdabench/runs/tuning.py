"""Choosing a model's parameters inside a fold. It never sees a test link."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from cdabench.arrays import Floats
from cdabench.errors import ModelError
from cdabench.metrics.matched import Tally, matched_auc, matches
from cdabench.metrics.ties import Tolerance
from cdabench.metrics.values import Undefined
from cdabench.models.contract import Model, Range
from cdabench.protocols.fold import Fold
from cdabench.runs.isolation import FitError

if TYPE_CHECKING:
    import optuna


def open_space(model: Model) -> Mapping[str, Range | Sequence[Any]]:
    """Return the model's search space, less the parameters that the user has set."""
    return {k: v for k, v in model.search_space.items() if k not in model.model_fields_set}


def best_params(
    scores_with: Callable[[dict[str, Any]], Floats],
    ranges: Mapping[str, Range | Sequence[Any]],
    fold: Fold,
    trials: int,
    rng: np.random.Generator,
) -> dict[str, Any]:
    """Return the best of ``trials`` settings by validation ``matched_auc``.

    The test links of ``fold`` are the validation links, and ``scores_with`` fits without them.

    The first trial is the model's defaults, which win a tie. A setting that the model refuses,
    or whose scores are unusable, counts as a trial.
    """
    if not len(fold.test.links):
        raise ModelError("There are no validation links to tune on. Give --validation above 0.")
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    space = {name: _distribution(values) for name, values in ranges.items()}
    sampler = optuna.samplers.TPESampler(
        seed=int(rng.integers(2**32)), n_startup_trials=max(trials // 3, 2)
    )
    study = optuna.create_study(direction="maximize", sampler=sampler)
    best: dict[str, Any] = {}
    best_value = _validate(scores_with({}), fold)
    for _ in range(trials - 1):
        trial = study.ask(space)
        try:
            scores = scores_with(trial.params)
        except FitError as error:
            if not error.deliberate:
                raise
            study.tell(trial, state=optuna.trial.TrialState.PRUNED)
            continue
        value = _validate(scores, fold)
        study.tell(trial, value)
        if value > best_value:
            best, best_value = trial.params, value
    return best


def _distribution(values: Range | Sequence[Any]) -> optuna.distributions.BaseDistribution:
    from optuna import distributions

    if not isinstance(values, Range):
        return distributions.CategoricalDistribution(values)
    if isinstance(values.low, int) and isinstance(values.high, int):
        return distributions.IntDistribution(values.low, values.high, log=values.log)
    return distributions.FloatDistribution(values.low, values.high, log=values.log)


def _validate(scores: Floats, fold: Fold) -> float:
    candidates = fold.candidates()
    tolerance = Tolerance.suiting(np.sort(scores[candidates]))
    value = matched_auc(map(Tally.of, matches(scores, fold, candidates, tolerance)))
    if isinstance(value, Undefined):
        raise ModelError("No two validation links can be matched, so there is nothing to tune on.")
    return value
