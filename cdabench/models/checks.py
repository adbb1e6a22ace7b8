"""Conformance checks: each sentence of the model contract, as a test.

In pytest::

    @pytest.mark.parametrize("check", cdabench.CHECKS)
    def test_conforms(check):
        check(MyModel)

Each check fits the model on a small synthetic dataset, with its ``quick`` parameters, and raises
``ModelError`` if the model breaks the rule.
"""

from __future__ import annotations

import pickle
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import cloudpickle
import numpy as np

from cdabench.arrays import Floats, fingerprint
from cdabench.data.demo import synthetic_dataset
from cdabench.errors import CdabenchError, InputError, ModelError
from cdabench.models.contract import Model
from cdabench.models.registry import ModelLike, get_model
from cdabench.models.scoring import checked_scores
from cdabench.models.view import TrainingView
from cdabench.protocols.registry import split
from cdabench.runs.isolation import Isolate
from cdabench.runs.worker import Failure

if TYPE_CHECKING:
    import pandas as pd


def scores_have_the_views_shape(model: ModelLike) -> None:
    """It returns a real number for every circRNA and disease."""
    model = _quick(model)
    _fit(model, _view(model))


def scores_are_finite_with_empty_rows_and_columns(model: ModelLike) -> None:
    """It copes with circRNAs and diseases that have no training link."""
    model = _quick(model)
    view = _view(model)
    kept = (view.positives >= [20, 3]).all(axis=1)
    _fit(model, replace(view, positives=view.positives[kept], negatives=view.negatives[kept]))


def same_seed_gives_same_scores(model: ModelLike) -> None:
    """It draws all randomness from the generator that it is given."""
    model = _quick(model)
    if not np.array_equal(_fit(model, _view(model)), _fit(model, _view(model))):
        raise ModelError(
            f"{model.name} gave different scores for the same view and seed. "
            "Draw from `rng`, and seed other libraries from it."
        )


def no_state_is_kept_between_fits(model: ModelLike) -> None:
    """A fit gives the same scores whatever the process has fitted before."""
    model = _quick(model)
    alone, after_another = (_in_new_process(model, folds) for folds in ([0], [1, 0]))
    if not np.array_equal(alone, after_another):
        raise ModelError(
            f"{model.name} scores a fold differently after fitting another. One fold's training "
            "links are another's test links, so keep nothing in attributes, globals or caches."
        )


def inputs_are_left_unchanged(model: ModelLike) -> None:
    """It does not write to the view."""
    model = _quick(model)
    view = _view(model)
    before = _contents(view)
    _fit(model, view)
    if _contents(view) != before:
        raise ModelError(f"{model.name} changed its view. Copy an array before writing to it.")


def optional_inputs_and_validation_may_be_absent(model: ModelLike) -> None:
    """It runs with its required inputs alone, and with no validation pairs, as in `predict`."""
    model = _quick(model)
    view = _view(model)
    required = [each for each in view.side.available if each not in model.optional_inputs]
    bare = replace(
        view,
        side=view.side.select(required),
        validation_pairs=view.validation_pairs[:0],
        validation_labels=view.validation_labels[:0],
    )
    _fit(model, bare)


CHECKS: tuple[Callable[[ModelLike], None], ...] = (
    scores_have_the_views_shape,
    scores_are_finite_with_empty_rows_and_columns,
    same_seed_gives_same_scores,
    no_state_is_kept_between_fits,
    inputs_are_left_unchanged,
    optional_inputs_and_validation_may_be_absent,
)


def check(model: ModelLike) -> pd.DataFrame:
    """Run every check, and return a row for each: its name, ``passed``, and the ``problem``."""
    import pandas as pd

    model, rows = _quick(model), []
    for each in CHECKS:
        try:
            each(model)
            problem = None
        except ModelError as error:
            problem = str(error)
        rows.append({"check": each.__name__, "passed": problem is None, "problem": problem})
    return pd.DataFrame(rows)


def _quick(model: ModelLike) -> Model:
    built = get_model(model)
    if reason := built.unavailable():
        raise InputError(f"{built.name} is unavailable. {reason}")
    return get_model(
        built, **{k: v for k, v in built.quick.items() if k not in built.model_fields_set}
    )


def _view(model: Model, fold: int = 0) -> TrainingView:
    dataset = synthetic_dataset(60, 18, 300)
    return split(dataset, "5fold").folds[fold].view(dataset.side, model.used_inputs())


def _fit(model: Model, view: TrainingView) -> Floats:
    try:
        return checked_scores(model, view, np.random.default_rng(0)).copy()
    except CdabenchError as error:
        raise ModelError(str(error)) from error
    except Exception as error:
        raise ModelError(f"{model.name} raised {type(error).__name__}: {error}") from error


def _in_new_process(model: Model, folds: list[int]) -> Floats:
    with closing(Isolate()) as process:
        outcome: Floats | Failure = process.run(
            cloudpickle.dumps(partial(_fit_in_turn, model, folds))
        )
    if isinstance(outcome, Failure):
        raise ModelError(outcome.cause)
    return outcome


def _fit_in_turn(model: Model, folds: list[int]) -> Floats:
    return [_fit(model, _view(model, fold)) for fold in folds][-1]


def _contents(view: TrainingView) -> tuple[str, bytes]:
    axes = view.circrnas, view.diseases
    arrays = [
        view.links,
        view.positives,
        view.negatives,
        view.validation_pairs,
        view.validation_labels,
    ]
    arrays += [array for axis in axes for array in (axis.degree, axis.group, axis.counts)]
    arrays += [axis.group_similarity("gip") for axis in axes]
    arrays += [matrix.toarray() for axis in axes for matrix in (axis.links, axis.profiles)]
    return fingerprint(*arrays), pickle.dumps(view.side)
