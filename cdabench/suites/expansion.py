"""The one expansion of a suite into its runs, for running it and for reporting on it."""

import logging
import math
from collections.abc import Iterable, Iterator, Sized
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby, product
from typing import Any

from cdabench.dataset.dataset import Dataset
from cdabench.dataset.side import InputSource
from cdabench.errors import InputError
from cdabench.files import PathLike
from cdabench.importing.loading import load_for_split, with_inputs
from cdabench.model_files.loading import configure, model_class, model_file
from cdabench.models.contract import Model
from cdabench.models.registry import registered_models
from cdabench.protocols.options import ONLY_UNDER, SplitOptions
from cdabench.protocols.splits import Split, make_split
from cdabench.protocols.splitters import PROTOCOLS
from cdabench.runs.job import Job, model_label, with_controls
from cdabench.runs.official import OfficialRuns
from cdabench.suites.schema import Grid, Suite
from cdabench.validation import resolve_name

logger = logging.getLogger(__name__)
MAX_RUNS = 100_000
_ALL = "all"
_OFFICIAL = "official"
_CHOOSE_DATA = {"dataset", "protocol", "test_dataset", "cutoff"}


@dataclass(frozen=True, eq=False)
class Planned:
    """One run of a grid. ``left_out`` is the suite's reason not to run it.

    ``variant`` is the name of the grid's variant that it is, if any.
    """

    grid: Grid
    options: SplitOptions
    model: Model
    trials: int
    left_out: str | None
    variant: str

    @cached_property
    def label(self) -> str:
        """The label that its record gets."""
        return model_label(self.model, self.trials)

    @cached_property
    def settings(self) -> dict[str, Any]:
        """Its value of each parameter that the grid's ``params`` give to its model."""
        return {name: getattr(self.model, name) for name in _given(self.model, self.grid.params)}

    @cached_property
    def swept(self) -> tuple[str, ...]:
        """The ``settings`` for which the grid has several values."""
        return _given(self.model, (key for key, values in self.grid.params.items() if values[1:]))


def expand(suite: Suite) -> Iterator[Planned]:
    """Yield a suite's runs in its own order, without loading any dataset."""
    lists: Iterator[tuple[Sized, ...]] = (
        (
            _names(suite, g) or [_OFFICIAL],
            g.datasets,
            g.protocols,
            list(g.variants) or [""],
            *g.params.values(),
            *g.split_axes.values(),
        )
        for g in suite.grids
    )
    if (count := sum(math.prod(map(len, axes)) for axes in lists)) > MAX_RUNS:
        raise InputError(f"Suite {suite.name} has {count:,} runs; the limit is {MAX_RUNS:,}.")
    official = OfficialRuns()
    for grid in suite.grids:
        models = list(_models(suite, grid))
        known = [*registered_models(), *(model.name for model, _ in models)]
        reasons = {resolve_name(k, known, "model"): v for k, v in grid.left_out.items()}
        named = {model.name for model, _ in models}
        for options in dict.fromkeys(_splits(suite, grid)):
            for model, variant in models:
                trials = 0 if model.control else grid.trials
                yield Planned(grid, options, model, trials, reasons.get(model.name), variant)
            rivals = official.models(options) if _lists(grid, _OFFICIAL) else []
            if not (models or rivals):
                raise InputError(_no_rivals(options))
            for model in rivals:
                if not (model.control or model.name in named):
                    yield Planned(grid, options, model, 0, reasons.get(model.name), "")


def suite_jobs(suite: Suite, workspace: PathLike | None = None) -> list[Job]:
    """Return the runs as jobs, with the controls. Any mistake is raised before anything runs."""

    @cache
    def load(dataset: str, protocol: str, **others: Any) -> Dataset:
        return load_for_split({"dataset": dataset, "protocol": protocol, **others}, workspace)[1]

    @cache
    def split(options: SplitOptions) -> Split:
        return make_split(options, load(**options.model_dump(include=_CHOOSE_DATA)))

    jobs = []
    official = OfficialRuns()
    for (grid, options), runs in groupby(list(expand(suite)), lambda run: (run.grid, run.options)):
        planned = list(runs)
        given = {k: InputSource(k, suite.folder / file) for k, file in grid.inputs.items()}
        folds = with_inputs(split(options), (run.model for run in planned), given)
        expected = options.protocol != "development" and not folds.dataset.synthetic
        if expected and _lists(grid, _OFFICIAL) and not official.models(options):
            logger.warning("%s", _no_rivals(options))
        jobs += [Job(run.model, folds, run.trials, left_out=run.left_out) for run in planned]
    return with_controls(jobs)


def _models(suite: Suite, grid: Grid) -> Iterator[tuple[Model, str]]:
    """Yield each model with its variant. One that has none of the variants' parameters has none."""
    if not (named := _names(suite, grid)):
        return
    varied = [key for params in grid.variants.values() for key in params]
    for variant, params in (grid.variants or {"": {}}).items():
        for values in product(*grid.params.values()):
            for model in configure(named, dict(zip(grid.params, values, strict=True)) | params):
                applies = not varied or _given(model, params or varied)
                yield model, variant if applies else ""


def _given(model: Model, keys: Iterable[str]) -> tuple[str, ...]:
    """Return the model's parameters that keys such as ``sigma`` and ``gip-rls.sigma`` name."""
    fields = {name.casefold(): name for name in type(model).model_fields}
    parts = (key.strip().casefold().rpartition(".") for key in keys)
    own = (fields.get(field) for owner, _, field in parts if owner in ("", model.name))
    return tuple(dict.fromkeys(filter(None, own)))


def _lists(grid: Grid, word: str) -> bool:
    return word in map(str.casefold, grid.models)


def _no_rivals(options: SplitOptions) -> str:
    return (
        f'"{_OFFICIAL}" adds no model, as there is no current official record for '
        f'{" ".join(options.arguments)}. Use an official board\'s split, or list "{_ALL}" to '
        "train every model."
    )


def _names(suite: Suite, grid: Grid) -> list[PathLike]:
    """Return the models' names and files, with "all" spelled out and without "official"."""
    named: list[PathLike] = [
        suite.folder / name if model_file(name) else name
        for name in grid.models
        if name.casefold() not in (_ALL, _OFFICIAL)
    ]
    if not _lists(grid, _ALL):
        return named
    taken = {model_class(name).name for name in named}
    return named + [
        name
        for name, model in registered_models().items()
        if not (model.control or name in taken)
        and all(k in grid.params for k, v in model.model_fields.items() if v.is_required())
    ]


def _splits(suite: Suite, grid: Grid) -> Iterator[SplitOptions]:
    protocols = [resolve_name(name, PROTOCOLS, "protocol") for name in grid.protocols]
    axes = grid.split_axes
    for dataset, protocol, *values in product(grid.datasets, protocols, *axes.values()):
        given = grid.model_dump(include=set(SplitOptions.model_fields))
        given.update(zip(axes, values, strict=True), dataset=dataset)
        for name, own in ONLY_UNDER.items():
            # An option goes to the protocols that it is for, or to all, to be refused there.
            if protocol not in own and not set(own).isdisjoint(protocols):
                del given[name]
        for key in ("dataset", "test_dataset"):
            if given.get(key):
                given[key] = suite.located(given[key])
        yield SplitOptions.parse(protocol=protocol, **given)
