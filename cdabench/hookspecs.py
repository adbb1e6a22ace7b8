"""The hooks that a package implements to add models, datasets and inputs."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from cdabench.dataset.side import InputSource
    from cdabench.importing.sources import DatasetSource
    from cdabench.models.contract import Model

hookspec = pluggy.HookspecMarker("cdabench")
hookimpl = pluggy.HookimplMarker("cdabench")


@hookspec
def register_models() -> Iterable[type[Model]]:
    """Return model classes."""
    raise NotImplementedError


@hookspec
def register_datasets() -> Iterable[DatasetSource]:
    """Return dataset sources. Nothing is downloaded or read until one is loaded."""
    raise NotImplementedError


@hookspec
def register_inputs() -> Iterable[InputSource]:
    """Return inputs for any dataset. None is read until a model declares it."""
    raise NotImplementedError
