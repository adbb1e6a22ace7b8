"""The hooks that a package implements to add models, datasets and inputs."""

from collections.abc import Iterable
from typing import Any

import pluggy

hookspec = pluggy.HookspecMarker("cdabench")
hookimpl = pluggy.HookimplMarker("cdabench")


@hookspec
def register_models() -> Iterable[Any]:
    """Return subclasses of ``Model``."""
    raise NotImplementedError


@hookspec
def register_datasets() -> Iterable[Any]:
    """Return ``DatasetSource`` objects. Nothing is downloaded or read until one is loaded."""
    raise NotImplementedError


@hookspec
def register_inputs() -> Iterable[Any]:
    """Return ``InputSource`` objects, for any dataset. None is read until a model declares it."""
    raise NotImplementedError
