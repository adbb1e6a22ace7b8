"""Where each input of a submitted model comes from, and whether code builds it."""

import pickle
from collections.abc import Mapping
from contextlib import closing
from functools import partial
from pathlib import Path

import cloudpickle

from cdabench.dataset.side import InputSource
from cdabench.errors import InputError
from cdabench.importing.supply import downloaded, registered_inputs
from cdabench.models.contract import Model
from cdabench.records.submissions import InputNote
from cdabench.runs.isolation import FitError, run_isolated
from cdabench.runs.job import Job
from cdabench.runs.worker import Worker
from cdabench.workflows.submission.statement import FILE, StatedInput

_OUR_SOURCES = {
    "semantics": ("MeSH", "2022"),
    "organs": ("MeSH", "2022"),
    "disgenet_2016": ("DisGeNET", "2016"),
    "disgenet_organ_2016": ("DisGeNET", "2016"),
    "gtex_2015": ("GTEx v4", "2015"),
    "archs4_2020": ("ARCHS4", "2020"),
    "tcga_2019": ("TCGA, through GEPIA2", "2019"),
    "screens": ("CircFunBase, and the GEO series GSE83521 and GSE89143", "2019"),
}


def input_notes(job: Job, stated: Mapping[str, StatedInput]) -> dict[str, InputNote]:
    """Describe every input of a job. None of the package's own is verified yet."""
    own = job.part.unverified_inputs or ()
    if missing := [name for name in own if name not in stated]:
        raise InputError(
            f"The source and date of {' and '.join(missing)} are missing. Add a table "
            f"[inputs.{missing[0]}] with `source` and `date` to {FILE}."
        )
    if unused := [name for name in stated if name not in own]:
        raise InputError(
            f"{job.model.name} takes no input {unused[0]!r} from a package. Remove it from {FILE}."
        )
    return {
        name: _theirs(job, name, stated[name]) if name in own else _ours(job, name)
        for name in job.part.inputs
    }


def _ours(job: Job, name: str) -> InputNote:
    source, year = _OUR_SOURCES.get(name, (f"Part of {job.split.dataset.name}", None))
    return InputNote(source=source, date=year, made_by="cdabench", verified=True)


def _theirs(job: Job, name: str, stated: StatedInput) -> InputNote:
    source = registered_inputs().get(name)
    downloads = dict(source.downloads) if source and _is_built_by_code(job, source) else {}
    return InputNote(
        **dict(stated), made_by="code" if downloads else "file", downloads=downloads, verified=False
    )


def _is_built_by_code(job: Job, source: InputSource) -> bool:
    """Build an input in a watched process, which may open its downloads and no other file."""
    if not source.downloads:
        return False
    paths = downloaded(source)
    build = partial(_computes_a_table, cloudpickle.dumps(source.table), paths)
    with closing(Worker()) as worker:
        built = worker.run(pickle.dumps(partial(run_isolated, job.bundle, build)))
    if isinstance(built, FitError):
        raise InputError(f"The input {source.name} cannot be built. {built.cause}")
    others = set(built.observed.files) - {path.name for path in paths}
    return bool(built.value) and not others and not built.observed.ran_program


def _computes_a_table(function: bytes, paths: list[Path], _model: Model) -> bool:
    """A function that returns a path only hands on a file."""
    return hasattr(pickle.loads(function)(*paths), "shape")
