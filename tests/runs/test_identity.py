"""A figure belongs to the code that was run, and is reused only for that."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from base64 import urlsafe_b64encode
from contextlib import closing
from dataclasses import replace
from hashlib import sha256
from importlib import import_module, reload
from importlib.metadata import FileHash
from pathlib import Path
from textwrap import dedent
from typing import Any

import numpy as np
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from pydantic import Field

import cdabench
import faulty
from cdabench.dataset.side import SideInputs
from cdabench.metrics.values import METRICS_VERSION
from cdabench.runs import job as jobs
from cdabench.runs import sources
from cdabench.runs.digest import digest
from cdabench.runs.execute import execute
from cdabench.runs.execution import Execution
from cdabench.runs.job import Job
from cdabench.runs.model_bundle import ModelBundle
from cdabench.runs.sources import own_sources
from cdabench.runs.worker import HARNESS, Worker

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
    "print(cdabench.run(Mine, 'demo', 'temporal', repeats=1, controls=False)"
    ".iloc[0][['id', 'auc']].to_json())"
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
    records = cdabench.run_records(
        [twins.Up, twins.Down], "demo", "temporal", repeats=1, controls=False
    )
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
    job = Job(model, cdabench.split("demo", "temporal", repeats=1))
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
        ("sign = int(open(os.path.dirname(__file__) + '/s').read())", "pack/s", "1", "-1"),
        ("sign = int(files('pack').joinpath('s').read_text())", "pack/s", "1", "-1"),
        ("sign = int(subprocess.getoutput('cat sign.txt'))", "sign.txt", "1", "-1"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_whatever_a_model_reads_is_part_of_the_run(inside, file, up, down, write, fit):
    write(
        "pack/__init__.py",
        source(
            inside,
            """
import ctypes, os, subprocess
from importlib.resources import files
def native(path):
    library, buffer = ctypes.CDLL(None), ctypes.create_string_buffer(8)
    library.read(library.open(path.encode(), 0), buffer, 7)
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


def test_an_environment_variable_is_part_of_the_run(write, fit, monkeypatch):
    write("steered.py", source("sign = int(os.getenv('MY_SIGN', 1))", "import os"))
    model = import_module("steered").Mine
    assert not is_flipped(fit(model))
    monkeypatch.setenv("MY_SIGN", "-1")
    assert is_flipped(fit(model))


def test_what_a_fit_writes_is_not_taken_for_its_data(write, fit):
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
    assert fit(model, rerun=True).model.own_files == ()


def test_a_run_that_starts_a_program_is_marked_and_reused(write, fit):
    write("caller.py", source("sign = int(subprocess.getoutput('echo 1'))", "import subprocess"))
    model = import_module("caller").Mine
    first = fit(model)
    assert (first.model.unwatched, fit(model).id) == (True, first.id)


def test_a_spreadsheet_that_compiled_code_reads_is_noticed_and_followed(write, fit):
    def save(sign):
        with xlsxwriter.Workbook("settings.xlsx") as book:
            book.add_worksheet().write(0, 0, sign)

    read = "sign = Book.from_path('settings.xlsx').get_sheet_by_index(0).to_python()[0][0]"
    write("book.py", source(read, "from python_calamine import CalamineWorkbook as Book"))
    save(1)
    first = fit("book.py")
    save(-1)
    assert (is_flipped(first), is_flipped(fit("book.py"))) == (False, True)
    assert first.model.own_files == ("settings.xlsx",)


def test_classes_from_one_factory_and_lambdas_on_one_line_differ():
    def make(sign):
        class Made(faulty.Votes):
            def score(self, view, rng):
                return sign * super().score(view, rng)

        return Made

    assert digest(make(1)) == digest(make(1)) != digest(make(-1))
    assert len(set(map(digest, [lambda x: +x, lambda x: -x]))) == 2
    assert digest(eval("lambda x: +x")) != digest(eval("lambda x: -x"))


def test_a_scripts_class_with_parameters_has_the_hash_of_its_code(write):
    script = dedent("""
        import dataclasses, json
        import cdabench
        @dataclasses.dataclass
        class Settings:
            scale: float = 2
        class Mine(cdabench.Model):
            name = "mine"
            power: int = 1
            def score(self, view, rng):
                return +Settings().scale * view.links @ view.links.T @ view.links
        options = dict(repeats=1, controls=False, reuse=True)
        (run,) = cdabench.run_records(Mine(power=2), "demo", "temporal", **options)
        print(json.dumps([run.id, run.model.code, run.status]))
    """)
    found = []
    for text in (script, "# A comment" + script, script.replace("+", "-")):
        write("script.py", text)
        found.append(python("script.py")[0])
    first, commented, other = found
    assert (first, first[2]) == (commented, "finished")
    assert other[1] != first[1]


def test_values_set_in_the_session_reach_the_worker(write, fit, caplog):
    write("settable.py", source("sign = SIGN * OPTIONS['sign']", "SIGN, OPTIONS = 1, {'sign': 1}"))
    module = import_module("settable")
    first = fit(module.Mine)
    module.SIGN = -1
    second = fit(module.Mine)
    module.OPTIONS["sign"] = -1
    assert list(map(is_flipped, (first, second, fit(module.Mine)))) == [False, True, False]
    assert first.model.code != second.model.code
    assert "used this session's settable.SIGN" in caplog.text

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
    assert "Reused mine on demo, temporal: the refit gave the same scores." in said
    write("helper.py", "SIGN = -1")
    assert python("script.py")[0]["auc"] == pytest.approx(1 - first["auc"])


def test_the_key_holds_the_versions_and_the_device(monkeypatch):
    job = Job(cdabench.get_model("gip-rls"), cdabench.split("demo"))
    keys = [job.key("cpu"), job.key("cuda")]
    assert {cdabench.__version__, METRICS_VERSION, sys.version_info.minor} <= set(HARNESS)
    monkeypatch.setattr(jobs, "HARNESS", ("9.9", *HARNESS[1:]))
    keys.append(job.key("cpu"))
    for newer in ("numpy", "scipy", "torch"):
        monkeypatch.setattr(jobs, "_installed_version", {newer: "99"}.get)
        keys.append(job.key("cpu"))
    assert len(set(keys)) == 6


def test_a_worker_refuses_a_task_from_another_release():
    with closing(Worker()) as worker:
        assert "another cdabench" in worker.run(pickle.dumps(os.getpid), ("0.1.0",)).cause


def test_a_comment_in_the_core_does_not_change_the_key(write, tmp_path):
    write(
        "key.py",
        """
        import cdabench, json
        from cdabench.runs.job import Job
        key = Job(cdabench.get_model("gip-rls"), cdabench.split("demo")).key("cpu")
        print(json.dumps([key, cdabench.__file__]))
        """,
    )
    core = shutil.copytree(Path(cdabench.__file__).parent, tmp_path / "edited/cdabench")
    for path in core.rglob("*.py"):
        path.write_text(path.read_text("utf-8") + "# A comment.\n", "utf-8")
    (key, file), _ = python("key.py", PYTHONPATH=str(core.parent))
    assert Path(file).parent == core
    assert key == Job(cdabench.get_model("gip-rls"), cdabench.split("demo")).key("cpu")


def test_an_edited_similarity_is_part_of_the_run(demo):
    class Similar(cdabench.Model):
        name = "similar"
        inputs = ("semantics",)

        def score(self, view, rng):
            return view.links @ view.semantics

    stored = {**demo.side.stored, "semantics": replace(demo.side["semantics"], values=np.eye(36))}
    edited = replace(demo, side=SideInputs(more=stored))
    first, second = (
        cdabench.run_records(Similar, data, "temporal", repeats=1, controls=False, reuse=True)[0]
        for data in (demo, edited)
    )
    assert first.split.fingerprint == second.split.fingerprint
    assert first.mean("auc") != second.mean("auc")


def test_only_an_unedited_model_of_ours_is_shipped(monkeypatch):
    split = cdabench.split("demo")

    def is_shipped(model):
        return Job(cdabench.get_model(model), split).is_shipped

    class Derived(type(cdabench.get_model("gip-rls"))):
        pass

    assert all(map(is_shipped, cdabench.list_models().name))
    assert not is_shipped(Derived)
    file = Path(sys.modules["cdabench_plugins.gip_rls"].__file__)
    for content, expected in ((file.read_bytes(), True), (b"as released", False)):
        noted = urlsafe_b64encode(sha256(content).digest()).decode().rstrip("=")
        monkeypatch.setattr(sources, "_installed_hashes", {file: FileHash(f"sha256={noted}")}.copy)
        assert is_shipped("gip-rls") == expected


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
    assert "again: the refit gave other scores" in caplog.text


def test_code_has_one_hash_in_every_python(write):
    """Python 3.11 to 3.14 all give this constant."""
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
        first, second = (ModelBundle.pack(cdabench.get_model(name)) for _ in range(2))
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
