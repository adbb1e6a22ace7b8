"""Suite files: TOML grids of models, parameters, datasets and protocols."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveInt,
    ValidationError,
    model_validator,
)

from cdabench.errors import InputError
from cdabench.files import PathLike
from cdabench.protocols.options import AXES
from cdabench.records.store import shipped_suites
from cdabench.validation import explain, resolve_name

MAX_BYTES = 1_000_000


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


Words = Annotated[list[str], BeforeValidator(_listed), Field(min_length=1)]
Choices = Annotated[list[Any], BeforeValidator(_listed), Field(min_length=1)]
Counts = Annotated[list[int], BeforeValidator(_listed), Field(min_length=1)]
Numbers = Annotated[list[float], BeforeValidator(_listed), Field(min_length=1)]


class Grid(BaseModel):
    """Every combination of its lists is one run.

    Attributes:
        models: names or files. "all" stands for each installed model that lacks no parameter,
            and "official" for each that has an official record on the split.
        params: the values of each parameter, for the models that have it.
        variants: for each name, such as "w/o GAT", the parameters that make that variant.
        inputs: the file of each further input.
        left_out: models not to run, each with the reason that the board shows.
        published: a paper's figures for a run of this grid, by the run's label or variant.
        baseline: the variant or label that the other runs of the section are tested against.
        metrics, figures: the columns of the section's table, and its kinds of figure.
        tables: the section's kinds of table.
        diseases: those of the case studies, or how many of the diseases with the most links.
        top, databases: the length of a case study's list, and where to look its pairs up.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, strict=True)

    title: str = ""
    models: Words
    datasets: Words
    protocols: Words = ["5fold"]
    test_dataset: str | None = None
    cutoff: int | None = None
    seed: Counts | None = None
    repeats: int | None = None
    folds: Counts | None = None
    validation: Numbers | None = None
    negatives: Numbers | None = None
    drop_links: Numbers | None = None
    params: dict[str, Choices] = {}
    variants: dict[Annotated[str, Field(pattern=r"\S")], dict[str, Any]] = {}
    inputs: dict[str, str] = {}
    trials: int = 0
    left_out: dict[str, str] = {}
    published: dict[str, dict[str, float]] = {}
    baseline: str | None = None
    metrics: Words | None = None
    figures: Annotated[list[str], BeforeValidator(_listed)] | None = None
    tables: Words | None = None
    diseases: PositiveInt | Words | None = None
    top: PositiveInt | None = None
    databases: Words | None = None

    @model_validator(mode="after")
    def _sets_each_parameter_once(self) -> Self:
        for name, params in self.variants.items():
            if both := params.keys() & self.params.keys():
                raise ValueError(f"{min(both)} is set both by params and by the variant {name!r}")
        return self

    @property
    def split_axes(self) -> dict[str, list[float]]:
        """The values of each of ``AXES``, and of the seed, that the grid sets."""
        return {name: values for name in (*AXES, "seed") if (values := getattr(self, name))}


@dataclass(frozen=True)
class Suite:
    """A suite's grids. Files that it names are found from ``folder``."""

    name: str
    description: str
    grids: tuple[Grid, ...]
    folder: Path

    def located(self, name: str) -> PathLike:
        """Return the file of that name beside the suite, or else the name itself."""
        return self.folder / name if (self.folder / name).is_file() else name


def read_suite(suite: PathLike) -> Suite:
    """Read a suite file, or a shipped suite by name. Keys at the top apply to every grid."""
    path = Path(suite)
    if not path.is_file():
        if path.suffix or len(path.parts) > 1:
            raise InputError(f"There is no suite file {path}.")
        shipped = shipped_suites()
        path = shipped[resolve_name(str(suite), shipped, "suite")]
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES:,} bytes, too large for a suite file.")
    try:
        top = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        description, tables = str(top.pop("description", "")), _listed(top.pop("grid", {}))
        if not tables or not all(isinstance(table, dict) for table in tables):
            raise InputError(f"Suite {path}: write each grid as a [[grid]] table.")
        grids = tuple(Grid.model_validate(top | table) for table in tables)
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"Suite {path} is not TOML in UTF-8: {error}.") from None
    except ValidationError as error:
        keys = ", ".join(Grid.model_fields)
        raise InputError(f"Suite {path}: {explain(error)}. A grid's keys are {keys}.") from None
    return Suite(path.stem, description, grids, path.parent)
