"""A setting: a dataset and its split, on which any number of models can run."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from cdabench.data.dataset import Dataset
from cdabench.data.registry import load_dataset
from cdabench.files import PathLike
from cdabench.lookup import resolve_name
from cdabench.protocols.registry import DEFAULT_SEED, PROTOCOLS, Split, split
from cdabench.runs.record import DatasetPart, SplitPart
from cdabench.stats.resampling import Clustering, clusterings

DatasetLike: TypeAlias = Dataset | PathLike


@dataclass(frozen=True, eq=False)
class Setting:
    """A split, and the ``options`` of :func:`make_setting` that make it again."""

    split: Split
    options: dict[str, Any]

    @property
    def dataset(self) -> Dataset:
        """The dataset that was split."""
        return self.split.dataset

    @property
    def pooled(self) -> bool:
        """Whether folds are too small to be measured one by one."""
        return PROTOCOLS[self.split.protocol].pooled

    @cached_property
    def clusters(self) -> tuple[Clustering, ...]:
        """The ways in which test links are resampled."""
        return () if self.pooled else clusterings(self.split)

    def parts(self) -> tuple[DatasetPart, SplitPart]:
        """Describe the data and the split for a record."""
        dataset, made = self.dataset, self.split
        return DatasetPart(
            name=dataset.name,
            fingerprint=dataset.fingerprint,
            counts=dataset.counts,
            synthetic=dataset.synthetic,
            family=dataset.card.get("family") or "",
        ), SplitPart(
            protocol=made.protocol,
            seed=made.seed,
            repeats=made.repeats,
            fingerprint=made.fingerprint,
            facts=made.facts,
            options=self.options,
        )


def make_setting(
    dataset: DatasetLike,
    protocol: str = "5fold",
    *,
    seed: int = DEFAULT_SEED,
    repeats: int = 1,
    test_dataset: DatasetLike | None = None,
    cutoff: int | None = None,
    read_options: Mapping[str, Any] | None = None,
    workspace: PathLike | None = None,
) -> Setting:
    """Load a dataset and split it."""
    protocol = resolve_name(protocol, PROTOCOLS, "protocol")
    loaded = load_dataset(dataset, workspace=workspace, **(read_options or {}))
    second = None if test_dataset is None else load_dataset(test_dataset, workspace=workspace)
    made = split(loaded, protocol, seed=seed, repeats=repeats, test_dataset=second, cutoff=cutoff)
    options = {
        "dataset": _source(dataset),
        "protocol": protocol,
        "test_dataset": None if test_dataset is None else _source(test_dataset),
        "cutoff": cutoff,
        "seed": None if seed == DEFAULT_SEED else seed,
        "repeats": None if repeats == 1 else repeats,
        "read_options": {
            name: value if value is True else str(value)
            for name, value in (read_options or {}).items()
            if value
        }
        or None,
    }
    return Setting(made, {name: value for name, value in options.items() if value is not None})


def _source(dataset: DatasetLike) -> str:
    return dataset.name if isinstance(dataset, Dataset) else os.fspath(dataset)
