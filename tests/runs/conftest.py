"""Fixtures for tests that edit a model's files between runs."""

import importlib
import sys
import textwrap

import pytest

import cdabench
from cdabench.runs.execute import execute
from cdabench.runs.execution import Execution
from cdabench.runs.job import Job


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Return a function that writes a file in a folder that is current and importable."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(textwrap.dedent(text))
        importlib.invalidate_caches()

    yield write
    for name, module in list(sys.modules.items()):
        if str(tmp_path) in (vars(module).get("__file__") or ""):
            del sys.modules[name]


@pytest.fixture
def fit(workspace):
    """Return a function that runs one model on demo, with no controls and no MLflow."""

    def fit(model, protocol="temporal", trials=0, **options):
        job = Job(cdabench.get_model(model), cdabench.split("demo", protocol, repeats=1), trials)
        return execute([job], workspace / "records", Execution(jobs=1, **options))[0]

    return fit
