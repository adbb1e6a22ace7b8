"""The record of a run. This is a stored format: a change needs a new ``format`` and a migration."""

import base64
import json
import shlex
import statistics
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import (
    AfterValidator,
    AliasChoices,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PlainSerializer,
    field_validator,
    model_validator,
)

from cdabench.arrays import Floats
from cdabench.dataset.dataset import counts_text
from cdabench.dataset.side import KNOWLEDGE
from cdabench.metrics.values import METRICS, METRICS_VERSION, RANKING_METRIC, RESAMPLES
from cdabench.models.journal import Curves
from cdabench.protocols.mistakes import Condition, describe
from cdabench.protocols.options import SplitOptions
from cdabench.protocols.splits import SPLIT_VERSION
from cdabench.records.migrations import stored_caveat, stored_dataset, stored_mistakes
from cdabench.rna import DEFAULT_KIND, RnaKind, kind_named

FORMAT = 4
"""``docs/records.md`` says what the earlier formats lack."""
type Status = Literal["finished", "failed", "skipped"]
_STEPS = 60_000


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class _Counts(_Part):
    circrnas: int
    diseases: int
    links: int


class _TestLinks(_Part):
    both_ends: NonNegativeInt
    one_end: NonNegativeInt
    neither_end: NonNegativeInt


class _Facts(_Part):
    test_links: _TestLinks
    unused_links: int
    papers: int | None = None
    largest_paper_share: float | None = None
    ceiling: float | None = None
    test_dataset: str | None = None
    overlap: dict[str, Any] | None = None

    @model_validator(mode="after")
    def _whole(self) -> Self:
        together = (self.papers, self.largest_paper_share), (self.test_dataset, self.overlap)
        if any(pair.count(None) == 1 for pair in together) or not any(
            dict(self.test_links).values()
        ):
            raise ValueError("some are missing")
        return self


def _shaped(shape: type[BaseModel]) -> AfterValidator:
    """Check a dictionary against ``shape``, and keep it as it is."""
    return AfterValidator(lambda value: shape.model_validate(value) and value)


class ModelPart(_Part):
    """The model as it ran. ``changed`` holds the parameters that differ from the defaults.

    Attributes:
        code: a hash of its class, its modules, and the files and session values that it used.
        kind: its class, with the module.
        installed: whether a command line can build this very model from its name or ``file``,
            its parameters, and the ``arguments`` that give its inputs.
        supplied: the fingerprint of each input that is not part of the dataset.
        unverified_inputs: the inputs that cdabench did not make from its pinned sources.
        allowed_inputs: the inputs that the screen refused. A run that has any is never ranked.
        own_files: the data files that it opened by itself, which nobody has screened.
        unwatched: whether it is or ran another program, which may have opened any file.
        mark: what tells it from other models of this name. It is set for output, and not stored.
        other_code: whether the mark is there because its code is not theirs. It is not stored.
        submitted: whether it was read from an accepted submission. It is not stored.
    """

    name: str
    params: dict[str, Any] = {}
    changed: dict[str, Any] = {}
    code: str
    inputs: tuple[str, ...] = ()
    control: bool = False
    fidelity: str = ""
    published: dict[str, float] = {}
    published_on_this_data: bool = False
    published_as_5fold: bool = False
    trials: int = 0
    elsewhere: bool = False
    kind: str = ""
    version: int | None = None
    installed: bool = True
    file: str | None = None
    arguments: tuple[str, ...] = ()
    supplied: dict[str, str] = {}
    unverified_inputs: tuple[str, ...] | None = None
    allowed_inputs: tuple[str, ...] = ()
    own_files: tuple[str, ...] = ()
    unwatched: bool = False
    caveat: Annotated[str, AfterValidator(stored_caveat)] = ""
    reduced: str = ""
    mark: str = Field(default="", exclude=True)
    other_code: bool = Field(default=False, exclude=True)
    submitted: bool = Field(default=False, exclude=True)

    @property
    def label(self) -> str:
        """The name, with whatever sets this run apart from the model's defaults."""
        return self._label(self.mark)

    @property
    def plain_label(self) -> str:
        """The label without its mark."""
        return self._label("")

    @property
    def unverified(self) -> tuple[str, ...]:
        """What its result rests on that may leak unseen, in words. It is empty if nothing does."""
        inputs = self.unverified_inputs
        if inputs is None:  # Formats 1 to 3 name only the inputs that were supplied.
            inputs = tuple(name for name in self.supplied if name not in KNOWLEDGE)
        found = [f"the input {name}" for name in inputs]
        if self.own_files:
            found.append("files that it opened itself")
        if self.unwatched:
            found.append("a program whose files cannot be seen")
        if self.elsewhere:
            found.append("scores that were computed elsewhere")
        return tuple(found)

    @property
    def shown_inputs(self) -> tuple[str, ...]:
        """Its inputs, and whatever else may have reached it."""
        shown = list(self.inputs)
        if self.own_files:
            shown.append("own files")
        if self.unwatched:
            shown.append("program")
        return tuple(shown)

    def _label(self, mark: str) -> str:
        marks = [f"{key}={_text(value)}" for key, value in sorted(self.changed.items())]
        if self.trials:
            marks.append(f"tuned {self.trials}")
        marks += [f"refused input {name}" for name in self.allowed_inputs]
        if self.elsewhere:
            marks.append("elsewhere")
        if mark:
            marks.append(mark)
        return f"{self.name} [{', '.join(marks)}]" if marks else self.name


class DatasetPart(_Part):
    """The data. Datasets of one ``family`` share most of their links.

    Attributes:
        snapshot: the name under which a workspace stores the dataset.
        rewired_from: for null data, the name of the dataset whose links were swapped.
        rna: the kind of RNA in its rows.
        caveat: a sentence to print beside every result on it.
    """

    name: str
    fingerprint: str
    counts: Annotated[dict[str, int], _shaped(_Counts)]
    synthetic: bool = False
    family: str = ""
    snapshot: str = ""
    rewired_from: str = ""
    rna: Annotated[str, AfterValidator(lambda name: kind_named(name).name)] = DEFAULT_KIND
    caveat: str = ""

    @property
    def kind(self) -> RnaKind:
        """The kind of RNA that ``rna`` names."""
        return kind_named(self.rna)

    @property
    def is_reference(self) -> bool:
        """Whether it is of another kind of RNA, so that it stands apart from the ranking."""
        return self.rna != DEFAULT_KIND

    @property
    def size(self) -> str:
        """Its counts in words."""
        return counts_text(self.counts, self.rna)


class SplitPart(_Part):
    """The split. ``options`` make it again, with the rule for folds of this ``version``."""

    protocol: str
    seed: int
    repeats: int
    fingerprint: str
    facts: Annotated[dict[str, Any], _shaped(_Facts)]
    options: Annotated[SplitOptions, PlainSerializer(lambda options: options.given)]
    version: int = SPLIT_VERSION

    @property
    def variations(self) -> list[str]:
        """Words for each way in which the folds are not the protocol's usual ones."""
        release = {1: "0.1.0", 2: "0.2.0"}.get(self.version)
        return [*self.options.variations, *([f"folds of release {release}"] if release else [])]


class FoldPart(_Part):
    """The cost of one fit, the parameters that tuning chose for it, and its training curves."""

    repeat: int
    number: int
    seconds: float | None = None
    cpu_seconds: float | None = None
    peak_mb: float | None = None
    tuned: dict[str, Any] = {}
    log: Curves = {}


class Metric(_Part):
    """A metric over the folds where it is defined; ``reason`` says why it is not in the others."""

    mean: float | None
    sd: float | None
    folds: list[float | None]
    reason: str | None = None


class Resamples(_Part):
    """A metric in each resample, as base64 of little-endian 16-bit steps of 1/60,000.

    ``links`` counts the test links of a repeat that it rests on, where those are not all.
    """

    clusters: float
    links: int | None = None
    packed: Annotated[str, Field(min_length=8)]

    @classmethod
    def pack(cls, values: Floats, clusters: float, links: int | None = None) -> Self:
        """Store values between 0 and 1."""
        steps = np.rint(values * _STEPS).astype("<u2")
        return cls(
            clusters=round(clusters, 2),
            links=links,
            packed=base64.b64encode(steps.tobytes()).decode(),
        )

    @property
    def values(self) -> Floats:
        """The stored values."""
        values: Floats = np.frombuffer(base64.b64decode(self.packed), dtype="<u2") / _STEPS
        return values

    @field_validator("packed")
    @classmethod
    def _whole(cls, packed: str) -> str:
        if len(base64.b64decode(packed, validate=True)) != 2 * RESAMPLES:
            raise ValueError(f"must hold {RESAMPLES} values")
        return packed


class Record(_Part):
    """One model on one split. Runs with equal ``key`` were asked to do the same work.

    Only the deliberately leaky runs of an audit have ``mistakes``; they never rank. ``resamples``
    are those of ``matched_auc`` by unit, and ``other_resamples`` those of other metrics.
    """

    format: Literal[1, 2, 3, 4] = 4
    id: Annotated[str, Field(pattern=r"^[0-9a-z][0-9a-z-]{0,99}$")]
    key: str
    created: AwareDatetime
    status: Status
    error: str | None = None
    traceback: str | None = None
    model: ModelPart
    dataset: Annotated[DatasetPart, BeforeValidator(stored_dataset)]
    split: SplitPart
    mistakes: Annotated[Condition, BeforeValidator(stored_mistakes)] = Field(
        default=(), validation_alias=AliasChoices("mistakes", "mistake")
    )
    metrics_version: int
    metrics: dict[str, Metric] = {}
    folds: tuple[FoldPart, ...] = ()
    curves: dict[str, list[float]] = {}
    resamples: dict[str, Resamples] = {}
    other_resamples: dict[str, dict[str, Resamples]] = {}
    versions: dict[str, str] = {}
    device: str | None = None
    started: AwareDatetime | None = None

    @model_validator(mode="after")
    def _has_its_split_version(self) -> Self:
        if "version" not in self.split.model_fields_set:  # Formats 1 to 3 do not store it.
            split = self.split.model_copy(update={"version": self.metrics_version})
            object.__setattr__(self, "split", split)
        return self

    @model_validator(mode="after")
    def _has_its_results(self) -> Self:
        needed = METRICS if 2 <= self.metrics_version <= METRICS_VERSION else ()
        if self.status == "finished" and not (self.folds and self.metrics.keys() >= set(needed)):
            raise ValueError("it is finished, but lacks folds or metrics")
        return self

    @property
    def mistake(self) -> str | None:
        """Its mistakes in words, if it has any."""
        return describe(self.mistakes) or None

    @property
    def label(self) -> str:
        """The model's label."""
        return self.model.label

    @property
    def table(self) -> tuple[str, str, int]:
        """Runs are comparable if this is equal: the same data, split and metric version."""
        return self.dataset.fingerprint, self.split.fingerprint, self.metrics_version

    @property
    def command(self) -> str | None:
        """The shell command that reproduces the run, if there is one."""
        model = self.model
        # Release 0.1.0 built other datasets under the same names, and had other metrics.
        if model.elsewhere or not model.installed or self.format == 1:
            return None
        if self.split.version < self.metrics_version:  # Its folds came from an old split folder.
            return None
        words = ["tune", "--trials", str(model.trials)] if model.trials else ["run"]
        words += ["--model", model.file or model.name, *self.split.options.arguments]
        words += model.arguments
        for name in model.allowed_inputs:
            words += ["--allow-input", name]
        for key, value in sorted(model.changed.items()):
            words += ["--param", f"{key}={_text(value)}"]
        if self.device == "cuda":
            words += ["--device", "cuda"]
        return shlex.join(["cdabench", *words])

    def mean(self, metric: str) -> float | None:
        """A metric's mean over the folds, if it has one."""
        return self.metrics[metric].mean if metric in self.metrics else None

    def resampled(self, metric: str) -> dict[str, Resamples]:
        """A metric's resamples by unit; empty if it has none."""
        return self.resamples if metric == RANKING_METRIC else self.other_resamples.get(metric, {})

    def cost(self, measure: Literal["seconds", "cpu_seconds", "peak_mb"]) -> float | None:
        """The median cost of a fold. Unlike the mean, it leaves out loading the libraries."""
        values = [value for fold in self.folds if (value := getattr(fold, measure)) is not None]
        return statistics.median(values) if values else None


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
