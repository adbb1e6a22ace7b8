"""The one expansion of a suite into its runs, for running it and for reporting on it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import groupby, product

from cdabench.data.inputs.source import InputSource
from cdabench.data.registry import load_dataset
from cdabench.errors import InputError
from cdabench.files import PathLike
from cdabench.lookup import resolve_name
from cdabench.models.contract import Model
from cdabench.models.registry import configure, model_file, registered_models
from cdabench.protocols.options import ONLY_UNDER, SplitOptions
from cdabench.protocols.registry import PROTOCOLS
from cdabench.protocols.splits import Split, make_split
from cdabench.runs.description import model_label
from cdabench.runs.job import Job, supplied, with_controls
from cdabench.suites.schema import Grid, Suite

MAX_RUNS = 100_000


@dataclass(frozen=True, eq=False)
class Planned:
    """One run of a grid. ``left_out`` is the suite's reason not to run it."""

    grid: Grid
    options: SplitOptions
    model: Model
    trials: int
    left_out: str | None

    @cached_property
    def label(self) -> str:
        """The label that its record gets."""
        return model_label(self.model, self.trials)


def expand(suite: Suite) -> Iterator[Planned]:
    """Yield a suite's runs in its own order, without loading any dataset."""
    lists = (
        (_names(g), g.datasets, g.protocols, *g.params.values(), *g.split_axes.values())
        for g in suite.grids
    )
    if (count := sum(math.prod(map(len, each)) for each in lists)) > MAX_RUNS:
        raise InputError(f"Suite {suite.name} has {count:,} runs; the limit is {MAX_RUNS:,}.")
    for grid in suite.grids:
        settings = (
            dict(zip(grid.params, each, strict=True)) for each in product(*grid.params.values())
        )
        named = [suite.folder / each if model_file(each) else each for each in _names(grid)]
        models = [each for params in settings for each in configure(named, params)]
        known = [*registered_models(), *(each.name for each in models)]
        reasons = {resolve_name(k, known, "model"): v for k, v in grid.left_out.items()}
        for options, model in product(dict.fromkeys(_splits(suite, grid)), models):
            yield Planned(
                grid, options, model, 0 if model.control else grid.trials, reasons.get(model.name)
            )


def suite_jobs(suite: Suite, workspace: PathLike | None = None) -> list[Job]:
    """Return the runs as jobs, with the controls. Any mistake is raised before anything runs."""
    load = cache(partial(load_dataset, workspace=workspace))

    @cache
    def split(options: SplitOptions) -> Split:
        second = load(options.test_dataset) if options.test_dataset else None
        return make_split(options, load(options.dataset), second)

    jobs = []
    for (grid, options), runs in groupby(list(expand(suite)), lambda run: (run.grid, run.options)):
        planned = list(runs)
        given = {k: InputSource(k, suite.folder / file) for k, file in grid.inputs.items()}
        folds = supplied(split(options), (each.model for each in planned), given)
        jobs += [Job(each.model, folds, each.trials, left_out=each.left_out) for each in planned]
    return with_controls(jobs)


def _names(grid: Grid) -> list[str]:
    """Return the models, with "all" spelled out."""
    if [name.casefold() for name in grid.models] != ["all"]:
        return grid.models
    return [
        name
        for name, model in registered_models().items()
        if not model.control
        and all(k in grid.params for k, v in model.model_fields.items() if v.is_required())
    ]


def _splits(suite: Suite, grid: Grid) -> Iterator[SplitOptions]:
    protocols = [resolve_name(each, PROTOCOLS, "protocol") for each in grid.protocols]
    axes = grid.split_axes
    for dataset, protocol, *values in product(grid.datasets, protocols, *axes.values()):
        given = grid.model_dump(include=set(SplitOptions.model_fields))
        given.update(zip(axes, values, strict=True), dataset=dataset)
        for name, own in ONLY_UNDER.items():
            # An option goes to the protocols that it is for, or to all, to be refused there.
            if protocol not in own and not set(own).isdisjoint(protocols):
                del given[name]
        for key in ("dataset", "test_dataset"):
            if given.get(key) and (suite.folder / given[key]).is_file():
                given[key] = suite.folder / given[key]
        yield SplitOptions.parse(protocol=protocol, **given)
