"""Conformance checks: each sentence of the model contract, as a test.

In pytest::

    @pytest.mark.parametrize("check", cdabench.CHECKS)
    def test_conforms(check):
        check(MyModel)

Each check fits the model on a small synthetic dataset, with its ``quick`` parameters and in a
process of its own, and raises ``ModelError`` if the model breaks the rule. A model with inputs of
its own also needs a ``dataset``, and the ``inputs`` that no package supplies.
"""

from __future__ import annotations

import pickle
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial, wraps
from typing import TYPE_CHECKING

import numpy as np

from cdabench.arrays import Floats, fingerprint
from cdabench.dataset.dataset import Dataset
from cdabench.dataset.demo import synthetic_dataset
from cdabench.errors import InputError, ModelError
from cdabench.importing.loading import split
from cdabench.importing.registry import load_dataset
from cdabench.importing.supply import Inputs, find_inputs, given_sources
from cdabench.model_files.loading import ModelLike, get_model
from cdabench.models.contract import Model, checked_scores
from cdabench.models.registry import missing_inputs
from cdabench.models.view import TrainingView
from cdabench.protocols.options import DatasetLike
from cdabench.runs.isolation import FitError, run_isolated
from cdabench.runs.model_bundle import ModelBundle
from cdabench.runs.worker import Worker

if TYPE_CHECKING:
    import pandas as pd


_RULES: dict[str, Callable[[Model, Dataset], None]] = {}


def _check(rule: Callable[[Model, Dataset], None]) -> Callable[..., None]:
    _RULES[rule.__name__] = rule

    @wraps(rule)
    def checked(
        model: ModelLike, dataset: DatasetLike | None = None, inputs: Inputs | None = None
    ) -> None:
        if problem := _problems(model, [rule.__name__], dataset, inputs)[0]:
            raise ModelError(problem)

    return checked


@_check
def scores_have_the_views_shape(model: Model, data: Dataset) -> None:
    """It returns a real number for every circRNA and disease."""
    _fit(model, _view(model, data))


@_check
def scores_are_finite_with_empty_rows_and_columns(model: Model, data: Dataset) -> None:
    """It copes with circRNAs and diseases that have no training link."""
    view = _view(model, data)
    kept = (view.positives >= [20, 3]).all(axis=1)
    _fit(model, replace(view, positives=view.positives[kept], negatives=view.negatives[kept]))


@_check
def same_seed_gives_same_scores(model: Model, data: Dataset) -> None:
    """It draws all randomness from the generator that it is given."""
    if not np.array_equal(_fit(model, _view(model, data)), _fit(model, _view(model, data))):
        raise ModelError(
            f"{model.name} gave different scores for the same view and seed. "
            "Draw from `rng`, seed other libraries from it, and keep nothing between calls."
        )


@_check
def no_state_is_kept_between_fits(model: Model, data: Dataset) -> None:
    """A fit gives the same scores whatever the process has fitted before."""
    bundle = ModelBundle.pack(model)

    def last_of(*folds: int) -> Floats:
        return run_isolated(bundle, partial(_fit_in_turn, list(folds), data)).value

    alone = last_of(0)
    # If even the same fold gives other scores, that is the fault of the check on seeds.
    if not np.array_equal(alone, last_of(1, 0)) and np.array_equal(alone, last_of(0, 0)):
        raise ModelError(
            f"{model.name} scores a fold differently after fitting another. One fold's training "
            "links are another's test links, so keep nothing in attributes, globals or caches."
        )


@_check
def inputs_are_left_unchanged(model: Model, data: Dataset) -> None:
    """It does not write to the view."""
    view = _view(model, data)
    before = _contents(view)
    _fit(model, view)
    if _contents(view) != before:
        raise ModelError(f"{model.name} changed its view. Copy an array before writing to it.")


@_check
def optional_inputs_and_validation_may_be_absent(model: Model, data: Dataset) -> None:
    """It runs with its required inputs alone, and with no validation pairs, as in `predict`."""
    view = _view(model, data)
    required = [name for name in view.side.available if name not in model.optional_inputs]
    bare = replace(
        view,
        side=view.side.select(required),
        validation_pairs=view.validation_pairs[:0],
        validation_labels=view.validation_labels[:0],
    )
    _fit(model, bare)


CHECKS: tuple[Callable[..., None], ...] = tuple(globals()[name] for name in _RULES)


def check(
    model: ModelLike, dataset: DatasetLike | None = None, inputs: Inputs | None = None
) -> pd.DataFrame:
    """Run every check, and return a row for each: its name, ``passed``, and the ``problem``."""
    import pandas as pd

    found = zip(_RULES, _problems(model, list(_RULES), dataset, inputs), strict=True)
    return pd.DataFrame(
        {"check": name, "passed": not problem, "problem": problem} for name, problem in found
    )


def fit_here(
    model: ModelLike, dataset: DatasetLike | None = None, inputs: Inputs | None = None
) -> Floats:
    """Fit one fold in this process, where a debugger works, and return the view's scores."""
    built = _quick(model)
    return _fit(built, _view(built, _data(built, dataset, inputs)))


def _data(model: Model, dataset: DatasetLike | None, inputs: Inputs | None) -> Dataset:
    if inputs and dataset is None:
        raise InputError("Give the --dataset that the inputs are for.")
    data = synthetic_dataset(60, 18, 300) if dataset is None else load_dataset(dataset)
    if dataset is not None:
        found = find_inputs(data, model.used_inputs(), given_sources(inputs))
        data = replace(data, side=found.side)
    if missing := missing_inputs(model, data.side.available):
        name = missing[0]
        raise InputError(f"{model.name} needs {name}. Give --dataset, and --input {name}=FILE.")
    return replace(data, sources={})


def _problems(
    model: ModelLike, names: list[str], dataset: DatasetLike | None, inputs: Inputs | None
) -> list[str | None]:
    built = _quick(model)
    bundle = ModelBundle.pack(built)
    data = _data(built, dataset, inputs)
    with closing(Worker()) as worker:
        calls = (partial(run_isolated, bundle, partial(_apply, name, data)) for name in names)
        outcomes = [worker.run(pickle.dumps(call)) for call in calls]
    return [outcome.cause if isinstance(outcome, FitError) else None for outcome in outcomes]


def _apply(name: str, data: Dataset, model: Model) -> None:
    _RULES[name](model, data)


def _quick(model: ModelLike) -> Model:
    built = get_model(model)
    if reason := built.unavailable():
        raise InputError(f"{built.name} is unavailable. {reason}")
    return get_model(
        built, **{k: v for k, v in built.quick.items() if k not in built.model_fields_set}
    )


def _view(model: Model, dataset: Dataset, fold: int = 0) -> TrainingView:
    return split(dataset, "5fold").folds[fold].view(dataset.side, model.used_inputs())


def _fit(model: Model, view: TrainingView) -> Floats:
    return checked_scores(model, view, np.random.default_rng(0)).copy()


def _fit_in_turn(folds: list[int], data: Dataset, model: Model) -> Floats:
    return [_fit(model, _view(model, data, fold)) for fold in folds][-1]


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
