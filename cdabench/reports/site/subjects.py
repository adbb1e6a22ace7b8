"""What a site says of each model and dataset, beyond its results."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from cdabench.importing.sources import DatasetSource
from cdabench.model_files.catalogue import describe_model
from cdabench.models.contract import Model
from cdabench.models.registry import registered_models
from cdabench.records.schema import DatasetPart, ModelPart

IMPLEMENTATIONS = {
    "authors' code": "rewritten",
    "paper": "from the paper",
    "reconstructed": "partly inferred",
}
"""A model's fidelity in words that do not suggest that its authors' own program ran."""


def model_name(part: ModelPart) -> str:
    """Name the model of a run. Variants share the name; other code under one name does not."""
    marks = ["elsewhere"] * part.elsewhere + [part.mark] * part.mark.startswith("code")
    return f"{part.name} [{', '.join(marks)}]" if marks else part.name


def identity(part: ModelPart) -> object:
    """Runs are of one model if they declare one class and version, or have the same code."""
    return part.code if part.version is None else (part.kind, part.version)


@dataclass(frozen=True)
class ModelPage:
    """A model, with ``part`` from one of its runs."""

    name: str
    slug: str
    part: ModelPart

    @cached_property
    def _installed(self) -> type[Model] | None:
        """Its class, if any version of that is installed. A record never makes a file run."""
        kind = registered_models().get(self.part.name)
        same = kind and self.part.kind in ("", f"{kind.__module__}.{kind.__qualname__}")
        return kind if same else None

    @cached_property
    def about(self) -> dict[str, Any] | None:
        """What the installed class says of itself, unless other code ran."""
        is_marked = self.name != self.part.name
        return describe_model(self._installed) if self._installed and not is_marked else None

    @property
    def caveat(self) -> str:
        """What to say beside every claim for it. Older records do not hold that."""
        return self.part.caveat or (self._installed.caveat if self._installed else "")


@dataclass(frozen=True)
class DatasetPage:
    """A dataset, with its ``source`` if it is a registered one and not a file of that name."""

    slug: str
    part: DatasetPart
    source: DatasetSource | None
