"""What only the author can say of a model: the file ``submission.toml``."""

import inspect
import tomllib
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, ValidationError

from cdabench.errors import InputError
from cdabench.files import PathLike
from cdabench.models.contract import Model
from cdabench.records.submissions import Date, Line, Requirement, Strict, SubmissionManifest
from cdabench.runs.sources import is_library
from cdabench.validation import explain

FILE = "submission.toml"


class StatedInput(Strict):
    """The source of an input of the package. TOML may give its date as a year or a date."""

    source: Line
    date: Annotated[Date, BeforeValidator(str)]


class Statement(Strict):
    """The author's words. Everything else in a submission is computed."""

    citation: Line
    requirement: Requirement
    inputs: dict[str, StatedInput] = {}


def read_statement(kind: type[Model], given: PathLike | None) -> Statement:
    """Read the given file, or else the one beside the model's code or in the current folder."""
    path = Path(given) if given else _find(kind)
    try:
        stated = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return Statement.model_validate(
            stated | {"citation": stated.get("citation") or kind.citation}
        )
    except ValidationError as error:
        raise InputError(f"Complete {path}: {explain(error)}.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read as TOML: {error}.") from None


def _find(kind: type[Model]) -> Path:
    code = inspect.getfile(kind)
    # The code may lie as deep as src/package/module.py in the author's project.
    near = [] if is_library(code) else Path(code).parents[:3]
    for folder in (*near, Path()):
        if (folder / FILE).is_file():
            return folder / FILE
    raise InputError(
        f"There is no {FILE} here or beside the code of {kind.name}. Give it with --about, or "
        'write one with the lines citation = "..." and requirement = "PACKAGE==VERSION".'
    )


def statement_in(manifest: SubmissionManifest) -> Statement:
    """Take the author's words, and nothing else, from a manifest."""
    inputs = {
        name: StatedInput(source=note.source, date=note.date)
        for name, note in manifest.inputs.items()
        if note.made_by != "cdabench" and note.date
    }
    return Statement(citation=manifest.citation, requirement=manifest.requirement, inputs=inputs)
