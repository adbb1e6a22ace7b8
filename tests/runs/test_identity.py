"""A figure belongs to the code that was run, and is reused only for that."""

import json
import os
import shutil
import subprocess
import sys
from importlib import import_module, reload
from typing import Any

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import Field

import cdabench
import faulty
from cdabench.runs.execute import execute
from cdabench.runs.job import Job
from cdabench.workers import libraries
from cdabench.workers.digest import digest
from cdabench.workers.execution import Execution
from cdabench.workers.parcel import Parcel
from cdabench.workers.sources import own_sources

MODEL = """
import cdabench
{top}
class Mine(cdabench.Model):
    name = "mine"
    def score(self, view, rng):
        {inside}
        return sign * view.links @ view.links.T @ view.links
"""
RUN = (
    "print(cdabench.run(Mine, 'demo', 'temporal', controls=False).iloc[0][['id', 'auc']].to_json())"
)


def source(inside, top=""):
    return MODEL.format(top=top, inside=inside)


def is_flipped(record):
    assert record.status == "finished", record.traceback or record.error
    assert abs(record.mean("matched_auc") - 0.5) > 0.1
    return record.mean("matched_auc") < 0.5


def python(script, **env):
    ended = subprocess.run(
        [sys.executable, script], capture_output=True, text=True, env=os.environ | env
    )
    assert ended.returncode == 0, ended.stderr
    return json.loads(ended.stdout), ended.stderr


def test_two_classes_of_one_name_are_two_models(write):
    write(
        "twins.py",
        source("sign = self.sign()")
        + """
class Up(Mine):
    def sign(self): return 1
class Down(Mine):
    def sign(self): return -1
""",
    )
    twins = import_module("twins")
    records = cdabench.run_records([twins.Up, twins.Down], "demo", "temporal", controls=False)
    assert list(map(is_flipped, records)) == [False, True]
    assert records[0].label != records[1].label


@pytest.mark.parametrize("exclude", [True, False])
def test_a_function_as_a_parameter_is_part_of_the_run(exclude, fit):
    class Mapped(faulty.Votes):
        last: Any = Field(np.positive, exclude=exclude)

        def score(self, view, rng):
            return self.last(super().score(view, rng))

    plain, flipped = fit(Mapped), fit(Mapped(last=lambda scores: -scores))
    assert (is_flipped(plain), is_flipped(flipped)) == (False, True)
    assert flipped.label.startswith("votes [last=<function ")
    assert fit(Mapped(last=lambda scores: -scores)).id == flipped.id


def test_a_batch_runs_the_code_that_it_was_given(write, fit, workspace):
    write("waiting_model.py", source("from its_helper import sign"))
    write("its_helper.py", "sign = 1")
    model = import_module("waiting_model").Mine()
    job = Job(model, cdabench.split("demo", "temporal"))
    job.key("cpu")
    write("its_helper.py", "sign = -1")
    (record,) = execute([job], workspace / "records", Execution())
    assert (is_flipped(record), is_flipped(fit(model))) == (False, True)
    write("its_helper.py", '"""Restored."""\nsign = (1)  # with a comment')
    assert fit(model).id == record.id


@pytest.mark.parametrize(
    ("inside", "file", "up", "down"),
    [
        ("from beside import sign", "beside.py", "sign = 1", "sign = -1"),
        ("from .part.deep import sign", "pack/part/deep.py", "sign = 1", "sign = -1"),
        ("sign = __import__('bes' + 'ide').sign", "beside.py", "sign = 1", "sign = -1"),
        ("sign = int(open('sign.txt').read())", "sign.txt", "1", "-1"),
        ("sign = native('sign.txt')", "sign.txt", "1", "-1"),
        ("sign = -1 if os.path.exists('flip') else 1", "flip", None, ""),
        ("sign = -1 if 'b' in os.listdir('pack/part') else 1", "pack/part/b", None, ""),
    ],
    ids=lambda value: str(value)[:24],
)
def test_whatever_a_model_reads_is_part_of_the_run(inside, file, up, down, write, fit):
    write(
        "pack/__init__.py",
        source(
            inside,
            """
import ctypes, os
def native(path):
    library, buffer = ctypes.CDLL(None), ctypes.create_string_buffer(8)
    library.read(library.open(os.fspath(path).encode(), 0), buffer, 7)
    return int(buffer.value)
""",
        ),
    )
    write("pack/part/a", "")
    if up is not None:
        write(file, up)
    model = import_module("pack").Mine
    first = fit(model)
    assert fit(model).id == first.id
    write(file, down)
    second = fit(model)
    assert (is_flipped(first), is_flipped(second)) == (False, True)
    assert first.model.code != second.model.code


def test_an_environment_variable_is_part_of_the_run(write, fit, monkeypatch):
    write("steered.py", source("sign = int(os.getenv('MY_SIGN', 1))", "import os"))
    model = import_module("steered").Mine
    assert not is_flipped(fit(model))
    monkeypatch.setenv("MY_SIGN", "-1")
    assert is_flipped(fit(model))


def test_what_a_fit_writes_does_not_stop_its_reuse(write, fit):
    write(
        "writer.py",
        source(
            """
        with tempfile.TemporaryDirectory() as folder, open('log.txt', 'a') as log:
            log.write('a fit')
            numpy.save(folder + '/best.npy', 1)
            sign = numpy.load(folder + '/best.npy')""",
            "import numpy, tempfile",
        ),
    )
    model = import_module("writer").Mine
    assert fit(model).id == fit(model).id


def test_a_run_that_starts_a_program_is_trained_again(write, fit, caplog):
    write("caller.py", source("sign = int(subprocess.getoutput('echo 1'))", "import subprocess"))
    model = import_module("caller").Mine
    assert fit(model).id != fit(model).id
    assert "it used another program, which cannot be followed" in caplog.text


def test_values_set_in_the_session_reach_the_worker(write, fit, caplog):
    write("settable.py", source("sign = SIGN * OPTIONS['sign']", "SIGN, OPTIONS = 1, {'sign': 1}"))
    module = import_module("settable")
    first = fit(module.Mine)
    module.SIGN = -1
    second = fit(module.Mine)
    module.OPTIONS["sign"] = -1
    assert list(map(is_flipped, (first, second, fit(module.Mine)))) == [False, True, False]
    assert first.model.code != second.model.code

    write("settable.py", source("sign = SIGN", "SIGN = -1"))
    module.SIGN = 1
    assert is_flipped(fit(module.Mine))
    assert "settable changed after this session imported it" in caplog.text
    reload(module).SIGN = 1
    assert not is_flipped(fit(module.Mine))


def test_a_class_from_a_script_is_reused_aloud_until_its_helper_changes(write):
    write(
        "script.py",
        source("sign = helper.SIGN if 'a' in {'a', 'b', 'c'} else 0", "import helper") + RUN,
    )
    write("helper.py", "SIGN = 1")
    (first, _), (again, said) = (python("script.py", PYTHONHASHSEED=seed) for seed in "12")
    assert again == first
    assert "Reused 1 finished run(s) (mine)" in said
    write("helper.py", "SIGN = -1")
    assert python("script.py")[0]["auc"] == pytest.approx(1 - first["auc"])


def test_the_core_a_library_and_the_device_are_part_of_the_run(write, fit, tmp_path, monkeypatch):
    write("user.py", source("from signs import sign"))
    write("signs/__init__.py", "sign = 1")
    write("signs-1.dist-info/RECORD", "signs/__init__.py,,")
    write("signs-1.dist-info/METADATA", "Name: signs\nVersion: 1")

    def fit_anew():
        for each in (libraries._places, libraries._installed, libraries.library_of):
            each.cache_clear()
        return fit(import_module("user").Mine)

    first = fit_anew()
    assert (first.versions["signs"], first.device, fit_anew().id) == ("1", "cpu", first.id)
    write("signs/__init__.py", "sign = -1")
    write("signs-1.dist-info/METADATA", "Name: signs\nVersion: 2")
    assert is_flipped(fit_anew())

    job = Job(faulty.Votes(), cdabench.split("demo"))
    on_cpu = job.key("cpu")
    assert on_cpu != job.key("cuda")
    copy = shutil.copytree(
        libraries.CORE, tmp_path / "core", ignore=shutil.ignore_patterns("*.pyc")
    )
    (copy / "similarity/profiles.py").write_text("gip = None")
    monkeypatch.setattr(libraries, "CORE", copy)
    libraries.core_fingerprint.cache_clear()
    try:
        assert job.key("cpu") != on_cpu
        assert "another cdabench" in fit(faulty.Votes).error
    finally:
        libraries.core_fingerprint.cache_clear()


def test_a_fold_is_not_resumed_once_its_file_has_changed(write, fit, caplog):
    write(
        "fragile.py",
        source("""
        sign = int(open('sign.txt').read())
        with open('fits.txt', 'a') as log:
            assert sign < 0 or log.tell() < 2
            log.write('x')"""),
    )
    write("sign.txt", "1")
    model = import_module("fragile").Mine
    assert fit(model, "5fold").error.startswith("Fold 3")
    write("sign.txt", "-1")
    assert max(fit(model, "5fold").metrics["matched_auc"].folds) < 0.5


def test_code_has_one_hash_in_every_python(write):
    """The constant comes from Python 3.11, 3.12 and 3.13, which agree."""
    write(
        "quoted.py",
        """
        class A:
            def f(self, x):
                return f"{', '.join(x)} {x!r:>{self.width}} {{}}" "end"
    """,
    )
    assert own_sources(["quoted"])["quoted"].digest == "334d32301c050e51"


def test_our_models_have_a_steady_identity():
    for name in cdabench.list_models().name:
        first, second = (Parcel.pack(cdabench.get_model(name)) for _ in range(2))
        assert first.identity == second.identity, name
        assert all(found for found, _ in first.values.values()), name


VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=3) | st.binary(max_size=3),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=6,
)


@given(VALUES, VALUES)
def test_values_have_one_digest_just_if_they_are_alike(one, other):
    assert digest(one) == digest(eval(repr(one)))
    assert (digest(one) == digest(other)) == (repr(one) == repr(other))
