"""The hooks that a package implements to add models and datasets."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from cdabench.data.source import DatasetSource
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
