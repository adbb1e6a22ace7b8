"""Records for the tests of sites, figures, LaTeX and suite reports: run once, then copied."""

import tempfile
import uuid
from functools import cache
from pathlib import Path

from cdabench import split
from cdabench.model_files.loading import configure
from cdabench.reports.board import make_boards
from cdabench.runs.execute import execute
from cdabench.runs.execution import Execution
from cdabench.runs.job import Job

HOSTILE = (
    '<img src=x onerror="alert(1)">',
    r"\input{x} 5% & #1_a^b~",
    r"$\oops{$ | $y$",
    "=1+1",
    "../../up",
)


@cache
def real():
    """The records of gip-rls and two controls on demo, by name."""
    setting = split("demo")
    jobs = [Job(model, setting) for model in configure("gip-rls,null-orphan,null-random", {})]
    with tempfile.TemporaryDirectory() as folder:
        return {record.label: record for record in execute(jobs, Path(folder), Execution(jobs=1))}


def copy(
    name, *, skill=None, auc=None, seconds=None, dataset=None, protocol=None, error=None, **model
):
    """A real record under another name, with whatever else is given changed."""
    base = real().get(name, real()["gip-rls"])
    split, data = base.split, base.dataset
    if dataset:
        data = data.model_copy(update={"name": dataset, "fingerprint": dataset, "synthetic": False})
    if protocol:
        split = split.model_copy(update={"protocol": protocol, "fingerprint": protocol})
    options = split.options.model_copy(update={"dataset": data.name, "protocol": split.protocol})
    fields = {
        "id": uuid.uuid4().hex,
        "key": uuid.uuid4().hex,
        "model": base.model.model_copy(update={"name": name, **model}),
        "dataset": data,
        "split": split.model_copy(update={"options": options}),
    }
    fields["metrics"] = base.metrics | {
        key: base.metrics[key].model_copy(update={"mean": mean})
        for key, mean in (("matched_auc", skill), ("auc", auc))
        if mean is not None
    }
    if seconds is not None:
        fields["folds"] = tuple(
            fold.model_copy(update={"cpu_seconds": seconds}) for fold in base.folds
        )
    if error:
        fields |= {"status": "skipped", "error": error, "folds": ()}
        fields |= {"metrics": {}, "curves": {}, "resamples": {}}
    return base.model_copy(update=fields)


def ship(monkeypatch, *records):
    """Make these the official records, in place of the shipped ones."""
    for name in ("official_records", "shipped_records"):
        monkeypatch.setattr(f"cdabench.records.naming.{name}", lambda *_: list(records))


def table(*records):
    """The one table of these records."""
    (only,) = make_boards(records)
    return only


def crowd(count, **options):
    """Models of falling skill, some with long labels, and the controls."""
    long = {"circrna_similarity": "functional", "disease_similarity": "semantic"}
    models = [
        copy(
            f"model-{place}",
            skill=0.6 - place / 200,
            seconds=10 ** (place * 3 % 5 - 2),
            changed=long if place % 4 == 1 else {},
            published={"auc": 0.95},
            caveat="This model is our own, and was designed on some of these links. " * 2,
            **options,
        )
        for place in range(count)
    ]
    return [*models, copy("null-orphan", **options), copy("null-random", **options)]
