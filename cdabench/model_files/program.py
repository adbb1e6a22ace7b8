"""A program as a model: it gets one fold's folder, and writes ``scores.csv`` there."""

import os
import shutil
import subprocess
import tempfile
import tomllib
from pathlib import Path
from typing import Annotated, Any, ClassVar

from numpy.random import Generator
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from cdabench.arrays import Floats, fingerprint
from cdabench.errors import InputError, ModelError
from cdabench.files import checksum
from cdabench.model_files.folder import identifiers, write_table, write_view
from cdabench.model_files.score_files import read_scores, scores_file
from cdabench.models.contract import ExternalProgram, Range
from cdabench.models.view import TrainingView
from cdabench.validation import explain

_LAST_LINES = 8
_LAST_BYTES = 2000
_Value = bool | int | float | str


class _Description(BaseModel):
    """The keys of a program's TOML file. ``docs/other-languages.md`` describes them."""

    model_config = ConfigDict(extra="forbid")

    name: str
    command: Annotated[list[str], Field(min_length=1)]
    files: list[str] = []
    summary: str = ""
    citation: str = ""
    version: int | None = None
    inputs: tuple[str, ...] = ()
    optional_inputs: tuple[str, ...] = ()
    params: dict[Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")], _Value] = {}
    quick: dict[str, _Value] = {}
    search_space: dict[str, list[_Value] | dict[str, bool | int | float]] = {}
    published: dict[str, float] = {}


class Program(ExternalProgram):
    """The base of the classes that :func:`program_class` makes."""

    command: ClassVar[tuple[str, ...]]
    folder: ClassVar[str]

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        """Write the view, run the command, and read its scores."""
        self._check_files()
        labels = identifiers(view.shape, fingerprint(view.positives))
        params = {"seed": int(rng.integers(2**31 - 1)), "device": view.device, **dict(self)}
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "fold")
            folder.mkdir()
            write_view(view, labels, folder)
            write_table(folder / "params.csv", list(params), [list(params.values())])
            self._run(folder, Path(scratch, "output"))
            self._check_files()
            return read_scores(scores_file(folder), labels, view.positives)

    def _run(self, folder: Path, output: Path) -> None:
        with output.open("wb") as log:
            words = [*self.command, str(folder)]
            code = subprocess.call(words, cwd=self.folder, stdout=log, stderr=log)
        if code or not any(folder.glob("[sS]cores.*")):
            ended = f"exited with code {code}" if code else "wrote no scores.csv in its folder"
            raise ModelError(f"{Path(self.command[0]).name} {ended}. {_tail(output)}")

    def _check_files(self) -> None:
        for name, expected in self.files.items():
            if checksum(Path(self.folder, name)) != expected:
                raise ModelError(f"{name} has changed since the run began.")


def _tail(path: Path) -> str:
    """Return the last lines of a file, without reading the rest."""
    with path.open("rb") as stream:
        stream.seek(max(path.stat().st_size - _LAST_BYTES, 0))
        text = stream.read(_LAST_BYTES).decode(errors="replace")
    return "\n".join(text.strip().splitlines()[-_LAST_LINES:])


def program_class(path: Path) -> type[Program]:
    """Make a model of a TOML file."""
    try:
        given = _Description(**tomllib.loads(path.read_text(encoding="utf-8-sig")))
        space = {k: Range(**v) if isinstance(v, dict) else v for k, v in given.search_space.items()}  # type: ignore[arg-type]
    except ValidationError as error:
        keys = ", ".join(_Description.model_fields)
        raise InputError(f"{path}: {explain(error)}. Its keys are {keys}.") from None
    except (TypeError, ValueError) as error:
        raise InputError(f"{path} does not describe a program: {error}.") from None
    if taken := given.params.keys() & {"seed", "device", *dir(Program), *Program.__class_vars__}:
        raise InputError(f"{path}: cdabench uses the name {min(taken)}. Rename that parameter.")
    folder = path.absolute().parent
    first, *rest = given.command
    if not (found := shutil.which(folder / first if os.sep in first or "/" in first else first)):
        raise InputError(f"{path}: there is no program {first!r}. List each word separately.")
    members: dict[str, Any] = given.model_dump(exclude={"summary", "params"}) | given.params
    members |= {
        "__doc__": given.summary,
        "__module__": __name__,
        "__annotations__": {name: type(value) for name, value in given.params.items()},
        "command": (found, *rest),
        "folder": str(folder),
        "files": {str(file.relative_to(folder)): checksum(file) for file in _files(given, path)},
        "search_space": space,
        "published": given.published,
    }
    # Else pydantic would keep this function's variables with the class.
    return type(given.name, (Program,), members, __pydantic_reset_parent_namespace__=False)


def _files(given: _Description, path: Path) -> list[Path]:
    folder = path.absolute().parent
    found = {folder / word for word in given.command if os.path.isfile(folder / word)}  # noqa: PTH113
    found = {file for file in found if file.is_relative_to(folder)}
    for pattern in given.files:
        is_relative = pattern and not Path(pattern).is_absolute()
        if not (is_relative and (matches := list(folder.glob(pattern)))):
            raise InputError(f"{path} lists {pattern!r}, which is no file in or from its folder.")
        found.update(file for match in matches for file in (match, *match.glob("**/*")))
    return sorted(file for file in found if file.is_file() and "__pycache__" not in file.parts)
