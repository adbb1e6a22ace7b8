"""The contract between the harness and a model."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from cdabench.errors import ModelError

if TYPE_CHECKING:
    from numpy.random import Generator

    from cdabench.arrays import Floats
    from cdabench.dataset.side import Input
    from cdabench.models.view import TrainingView

type Fidelity = Literal["authors' code", "paper", "reconstructed", "original"]


@dataclass(frozen=True)
class Published:
    """Figures from a paper, and how it got them.

    ``dataset`` names the registered dataset only if the paper used that very matrix, and
    ``as_5fold`` says that it describes the same protocol as our ``5fold``. Only with both are the
    figures shown as comparable with ours. Boards show a model's first entry for the dataset.
    """

    metrics: Mapping[str, float]
    data: str = "its authors' data"
    protocol: str = "their own protocol"
    dataset: str | None = None
    as_5fold: bool = False


@dataclass(frozen=True)
class Range:
    """An interval for ``cdabench tune`` to search; of integers if both ends are integers."""

    low: float
    high: float
    log: bool = False


@dataclass(frozen=True)
class Size:
    """The size of a fold. ``groups`` counts the distinct rows of its training matrix."""

    circrnas: int
    diseases: int
    links: int
    groups: int


class Model(BaseModel):
    """A predictor of circRNA-disease links.

    Subclass it, set ``name``, declare parameters as annotated fields with defaults, and write
    :meth:`score`. The first line of the docstring is the summary in ``cdabench models``, and a
    string below a field describes that parameter. Import heavy libraries inside ``score``.

    Attributes:
        name: lower-case letters, digits and hyphens.
        version: raise it whenever scores change. Boards take runs of one class and version for
            one model; without it, only runs of the very same code.
        inputs: side inputs that the model needs. A dataset's own, or any name that
            ``--input`` or a package supplies. Without them the model is skipped.
        optional_inputs: side inputs that the model uses where a dataset has them.
        citation: the paper that defines the method.
        fidelity: what the implementation was checked against.
        published: the figures that a paper reports, as in ``{"auc": 0.97}``, or a tuple of
            ``Published`` to say how it got them.
        caveat: a sentence to print beside every claim for the model.
        reduced: a sentence on how its default size is below its authors'.
        control: whether this is a rule that learns nothing, shown beside every model.
        quick: parameters that shorten a fit, for conformance checks.
        search_space: for ``cdabench tune``, a ``Range`` or a list of choices per parameter.
    """

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,
        populate_by_name=True,
    )

    name: ClassVar[str]
    version: ClassVar[int | None] = None
    inputs: ClassVar[tuple[Input, ...]] = ()
    optional_inputs: ClassVar[tuple[Input, ...]] = ()
    citation: ClassVar[str] = ""
    fidelity: ClassVar[Fidelity] = "original"
    published: ClassVar[tuple[Published, ...]] = ()
    caveat: ClassVar[str] = ""
    reduced: ClassVar[str] = ""
    control: ClassVar[bool] = False
    quick: ClassVar[Mapping[str, Any]] = {}
    search_space: ClassVar[Mapping[str, Range | Sequence[Any]]] = {}

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        declared: Any = cls.published
        if isinstance(declared, Mapping):
            cls.published = (Published(declared),) if declared else ()

    @abstractmethod
    def score(self, view: TrainingView, rng: Generator) -> Floats:
        """Fit on ``view`` and score every pair; higher means more likely linked.

        Return finite values of shape ``view.shape``, also for rows and columns without a
        training link. Draw all randomness from ``rng``, so that the same seed gives the same
        scores. Keep no state between calls, and leave the view unchanged. This call is timed.
        """

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_"):
            raise ModelError(
                f"{type(self).__name__} sets self.{name}, but a model cannot be changed. Keep what "
                "a fit learns in local variables, and give parameters when you build the model."
            )
        super().__setattr__(name, value)

    def used_inputs(self) -> tuple[Input, ...]:
        """The side inputs to put in the view. Override it if parameters switch some off."""
        return (*self.inputs, *self.optional_inputs)

    def memory(self, size: Size) -> int:
        """Estimate the bytes that a fit needs, so that a hopeless run is refused at once."""
        return 8 * size.circrnas * size.diseases

    @classmethod
    def unavailable(cls) -> str | None:
        """Say why the model cannot run here and what to install, or return ``None``."""
        return None


class ExternalProgram(Model):
    """A model that runs another program. ``files`` has the checksum of each file that it lists."""

    files: ClassVar[Mapping[str, str]]


def checked_scores(model: Model, view: TrainingView, rng: Generator) -> Floats:
    """Fit ``model`` and return its scores, or raise ``ModelError`` if they are unusable."""
    returned = model.score(view, rng)
    scores = np.asarray(returned)
    if scores.dtype.kind not in "biuf":
        raise ModelError(
            f"{model.name} returned {type(returned).__name__} ({scores.dtype}), "
            "not a dense matrix of real numbers."
        )
    if scores.shape != view.shape:
        raise ModelError(
            f"{model.name} returned scores of shape {scores.shape}, not {view.shape}. "
            "Rows are circRNAs and columns are diseases."
        )
    if bad := scores.size - np.count_nonzero(np.isfinite(scores)):
        raise ModelError(
            f"{model.name} returned {bad} NaN or infinite scores. "
            "Check for division by the degree of a circRNA or disease with no training link."
        )
    return scores if scores.dtype == np.float32 else scores.astype(np.float64, copy=False)
