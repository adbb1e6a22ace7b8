"""From a new plugin to a row on the site, against small boards on the demo data."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tomllib
from dataclasses import replace
from functools import reduce
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

import cdabench
from cdabench.records.submissions import pin_of, read_submission, write_submission
from cdabench.workflows.submission import accepting
from cdabench.workflows.submission.comparing import rerun_problems

HOSTILE = '<img src=x onerror="alert(1)">'
REQUIRED = 'datasets = "demo"\nprotocols = ["by-study", "temporal"]\nrepeats = 1\nmodels = "rwr"'
TABLE = b"1 2 3 4 5\n"
WITH_INPUTS = f"""
from pathlib import Path
import numpy as np
import cdabench

HERE = Path(__file__).parent
PINNED = {{"https://example.org/v1/table.txt": "{hashlib.sha256(TABLE).hexdigest()}"}}

class Fed(cdabench.Model):
    "Votes."
    name = "fed"
    inputs = ("semantics", "built", "bundled", "smuggled", "handed")

    def score(self, view, rng):
        return view.links @ view.side.semantics

def build(path):
    return np.random.default_rng(np.loadtxt(path, dtype=int)).random((240, 3))

@cdabench.hookimpl
def register_models():
    return [Fed]

@cdabench.hookimpl
def register_inputs():
    file = HERE / "features.npy"
    return [
        cdabench.InputSource("built", build, downloads=PINNED),
        cdabench.InputSource("bundled", file),
        cdabench.InputSource("smuggled", lambda _: np.load(file), downloads=PINNED),
        cdabench.InputSource("handed", lambda _: file, downloads=PINNED),
    ]
"""


class Project:
    """A folder with its own copy of the official boards, and its own installed packages."""

    def __init__(self, folder):
        self.folder = folder
        self.accepted = folder / "clone/cdabench_leaderboards/submissions"

    def run(self, *arguments, code=0, packages="site", module="cdabench", **env):
        path = os.pathsep.join(str(self.folder / name) for name in ("clone", packages))
        env |= {"PYTHONPATH": path, "CDABENCH_WORKSPACE": str(self.folder / f"runs-of-{packages}")}
        done = subprocess.run(
            [sys.executable, "-m", module, *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | env,
            capture_output=True,
            text=True,
        )
        assert done.returncode == code, done.stdout + done.stderr
        return " ".join((done.stdout + done.stderr).split())

    def site(self):
        """Write the site where no plugin is installed, and return its pages."""
        self.run("leaderboard", "--format", "html", "--output", "html", packages="none")
        return {path.stem: path.read_text("utf-8") for path in self.folder.glob("html/*.html")}


@pytest.fixture(scope="module")
def submitted(tmp_path_factory):
    """A project in which the plugin of `new-plugin` has been installed and submitted."""
    project = Project(tmp_path_factory.mktemp("project"))
    boards = project.accepted.parent
    (boards / "suites").mkdir(parents=True)
    (boards / "__init__.py").touch()
    (boards / "suites/required.toml").write_text(REQUIRED)
    export = boards / "records/required"
    cdabench.suite(boards / "suites/required.toml", export=export, workspace=project.folder / "ws")
    project.run("new-plugin", "mine")
    wheel = ["wheel", "--no-build-isolation", "--no-index", "--wheel-dir", "wheels", "./mine"]
    project.run(*wheel, module="pip")
    shutil.unpack_archive(next(project.folder.glob("wheels/*.whl")), project.folder / "site", "zip")
    about = project.folder / "mine/submission.toml"
    refusal = project.run("submit", "--model", "mine", "--about", about, code=2)
    assert "citation = '': it is empty; requirement = '': it is empty" in refusal
    assert not (project.folder / "runs-of-site").exists()
    facts = {"citation": f"{HOSTILE} doi:10.1/a", "requirement": "cdabench-model-mine==0.1.0"}
    assert tomllib.loads(about.read_text()).keys() == facts.keys()
    about.write_text(tomli_w.dumps(facts))
    assert "Wrote submissions" in project.run("submit", "--model", "mine", "--about", about)
    return project


@pytest.fixture
def project(submitted, tmp_path, monkeypatch):
    """A copy to change, whose boards are also the official ones of this process."""
    copy = Project(shutil.copytree(submitted.folder, tmp_path / "project"))
    monkeypatch.setattr("cdabench.records.store._root", lambda: copy.accepted.parent)
    return copy


@pytest.fixture
def folder(project):
    return project.folder / "submissions/mine"


def edit(path, place, value):
    content = json.loads(path.read_text())
    *parents, key = place.split(".")
    reduce(dict.get, parents, content)[key] = value
    path.write_text(json.dumps(content))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_new_plugin_becomes_a_submitted_row_on_the_site(project, folder, submitted):
    assert not any(submitted.folder.name.encode() in text for text in contents(folder).values())
    offline = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "wheels", "PIP_TARGET": "fresh"}
    (project.folder / "fresh").mkdir()
    assert "give --install" in project.run("accept", folder, code=2, packages="fresh", **offline)
    assert not any(project.folder.glob("fresh/*"))
    earlier = read_submission(folder)
    write_submission(earlier, project.accepted / "mine")
    project.run("accept", folder, "--install", packages="fresh", **offline)
    stored = read_submission(project.accepted / "mine")
    assert len(stored.records) == 2
    assert {run.id for run in stored.records}.isdisjoint(run.id for run in earlier.records)

    board = cdabench.leaderboard().query("submitted")
    assert list(board.label) == ["mine", "mine"]
    assert sorted(board.matched_auc) == sorted(run.mean("matched_auc") for run in earlier.records)
    assert "mine (submitted)" in project.run("leaderboard", packages="none")
    pages = project.site()
    (row,) = (text for name, text in pages.items() if name.startswith("by-study"))
    assert '>mine</a> <small class="mark">submitted</small>' in row
    assert '"source": ["submitted"]' in row
    for text in ("pip install cdabench-model-mine==0.1.0", "doi.org/10.1/a", "&lt;img src=x"):
        assert text in pages["model-mine"]
    assert 'id="audit"' in pages["model-mine"]
    assert not any(HOSTILE in page for page in pages.values())


def test_a_submission_with_an_edited_figure_is_rejected_and_changes_nothing(project, folder):
    write_submission(read_submission(folder), project.accepted / "mine")
    before = contents(project.accepted)
    path = min(folder.glob("records/*.json"))
    metric = json.loads(path.read_text())["metrics"]["matched_auc"]
    edit(path, "metrics.matched_auc.mean", metric["mean"] + 0.01)
    assert "not the mean of its folds" in project.run("accept", folder, "--files-only", code=1)
    edit(path, "metrics.matched_auc.folds", [value + 0.01 for value in metric["folds"]])
    assert "rerun in matched_auc by 0.0100" in project.run("accept", folder, code=1)
    assert contents(project.accepted) == before


@pytest.mark.parametrize(
    ("part", "place", "value", "named"),
    [
        ("records", "model.control", True, "model.control = True"),
        ("records", "model.params.power", 2.0, "model.params.power = 2.0"),
        ("records", "model.published", {"auc": 0.99}, "model.published"),
        ("records", "split.facts.unused_links", 999, "split.facts.unused_links"),
        ("records", "metrics.auc.sd", 0.5, "in auc by"),
        ("records", "resamples", {}, "in resampled"),
        ("audit", "metrics.auc.mean", 0.01, "in auc by"),
        ("audit", "dataset.name", "other", "other runs"),
    ],
)
def test_every_claim_is_compared_with_the_rerun(folder, part, place, value, named):
    honest = getattr(read_submission(folder), part)
    assert list(rerun_problems(honest, honest, 0)) == []
    edit(min(folder.glob(f"{part}/*.json")), place, value)
    (problem,) = rerun_problems(getattr(read_submission(folder), part), honest, 0.001)
    assert named in problem


@pytest.mark.parametrize(
    ("file", "place", "value", "message"),
    [
        ("manifest.json", "version", 2, "Upgrade cdabench"),
        ("manifest.json", "model", "rwr", "ships with cdabench"),
        ("manifest.json", "model", "../mine", "should match pattern"),
        ("manifest.json", "model", "mine.py", "should match pattern"),
        ("manifest.json", "requirement", "--index-url=x", "must pin one release"),
        ("manifest.json", "requirement", "other==1.0", "belongs to the package"),
        ("manifest.json", "citation", "\x1b[2J", "control character"),
        ("records/*.json", "model.changed", {"power": 2}, "with its defaults"),
        ("records/*.json", "split.fingerprint", "easier", "not of a required task"),
        ("audit/*.json", "status", "failed", "not a finished run"),
    ],
)
def test_a_bad_folder_is_refused_from_its_files(project, folder, file, place, value, message):
    write_submission(cdabench.accept_submission(folder, files_only=True), project.accepted / "mine")
    edit(min(folder.glob(file)), place, value)
    with pytest.raises(cdabench.CdabenchError, match=message):
        cdabench.accept_submission(folder, files_only=True)


def test_a_folder_holds_a_whole_submission_and_nothing_else(project, folder):
    whole = read_submission(folder)
    write_submission(replace(whole, audit=whole.audit[:1]), folder)
    with pytest.raises(cdabench.CdabenchError, match="audit is not complete"):
        cdabench.accept_submission(folder, files_only=True)
    (folder / "notes.py").write_text("mine")
    with pytest.raises(cdabench.InputError, match=r"'notes\.py', which is not part"):
        cdabench.accept_submission(folder, files_only=True)
    again = ("submit", "--model", "mine", "--about", "mine/submission.toml")
    assert "give another --output" in project.run(*again, code=2)
    assert (folder / "notes.py").exists()


def test_finished_runs_are_reused_and_a_wrong_requirement_is_refused(project, folder):
    earlier = read_submission(folder)
    about = shutil.copy(project.folder / "mine/submission.toml", project.folder)
    project.run("submit", "--model", "mine", "--reuse")
    assert read_submission(folder) == earlier
    Path(about).write_text('citation = "A paper"\nrequirement = "cdabench-model-mine==2.0"')
    assert "0.1.0 is installed" in project.run("submit", "--model", "mine", code=2)
    with pytest.raises(cdabench.InputError, match="name of an installed model"):
        cdabench.submit("mine.py")
    with pytest.raises(cdabench.InputError, match="rwr ships with cdabench"):
        cdabench.submit("rwr", about=about)


def test_only_a_maintainer_verifies_an_input_and_only_one_that_code_builds(
    project, installed, tmp_path, demo
):
    installed("fed", WITH_INPUTS)
    np.save(tmp_path / "site/features.npy", np.random.default_rng(0).random((demo.shape[0], 3)))
    shutil.move(tmp_path / "site", project.folder / "fed")
    (tmp_path / "v1").mkdir()
    (tmp_path / "v1/table.txt").write_bytes(TABLE)
    env = {"packages": "fed", "CDABENCH_MIRROR": str(tmp_path)}
    about = project.folder / "fed/submission.toml"
    facts = {"citation": "A paper", "requirement": "fed==1.0"}
    about.write_text(tomli_w.dumps(facts))
    assert "source and date of built" in project.run("submit", "--model", "fed", code=2, **env)
    stated = {"source": HOSTILE, "date": 2019}
    inputs = dict.fromkeys(("built", "bundled", "smuggled", "handed"), stated)
    about.write_text(tomli_w.dumps(facts | {"inputs": inputs}))
    project.run("submit", "--model", "fed", **env)
    folder = project.folder / "submissions/fed"
    notes = read_submission(folder).manifest.inputs
    assert {name: (note.made_by, note.verified) for name, note in notes.items()} == {
        "semantics": ("cdabench", True),
        "built": ("code", False),
        **dict.fromkeys(("bundled", "smuggled", "handed"), ("file", False)),
    }

    with pytest.raises(cdabench.InputError, match="bundled cannot be verified"):
        cdabench.accept_submission(folder, verify_inputs="bundled")
    forged = shutil.copytree(folder, tmp_path / "forged")
    edit(forged / "manifest.json", "inputs.built.verified", True)
    edit(forged / "manifest.json", "inputs.smuggled.made_by", "code")
    refusal = project.run("accept", forged, "--verify-input", "smuggled", code=1, **env)
    assert "inputs.built.verified = True" in refusal
    assert "inputs.smuggled.made_by = 'code'" in refusal

    project.run("accept", folder, "--verify-input", "built", **env)
    for record in read_submission(project.accepted / "fed").records:
        assert record.model.unverified_inputs == ("bundled", "smuggled", "handed")
    page = project.site()["model-fed"]
    assert page.count("a maintainer reviewed") == 1
    assert page.count("<td>2019</td>") == 4
    assert HOSTILE not in page


def test_check_only_compares_the_audit_too_and_leaves_the_boards_alone(
    project, folder, monkeypatch
):
    """The honest submission stands in for the rerun, which other tests make."""
    honest = read_submission(folder)
    trial = SimpleNamespace(
        manifest=honest.manifest,
        run_tasks=lambda _: honest.records,
        run_audit=lambda _: honest.audit,
    )
    monkeypatch.setattr(accepting, "_installed", lambda _: None)
    monkeypatch.setattr(accepting.Trial, "plan", lambda *_: trial)
    assert cdabench.accept_submission(folder, check_only=True) == honest
    edit(min(folder.glob("audit/*.json")), "metrics.auc.sd", 0.5)
    with pytest.raises(cdabench.CdabenchError, match="differs from the rerun in auc"):
        cdabench.accept_submission(folder)
    assert not project.accepted.exists()


def test_a_record_of_a_file_is_verified_once_its_model_is_installed(project):
    model = "mine/cdabench_model_mine.py"
    task = ("--dataset", "demo", "--protocol", "temporal", "--repeats", "1", "--json")
    project.run("run", "--model", model, *task)
    records = project.folder.glob("runs-of-site/records/*.json")
    (path,) = (path for path in records if model in path.read_text())
    assert "give it as --model" in project.run("verify", path, code=2, packages="none")
    assert "matched_auc" in project.run("verify", path)


PINS = [
    "My_Model[gpu]==1.2rc1",
    f"my-model @ git+https://example.org/a/b.git@{'a' * 40}#subdirectory=code",
    f"my.model @ https://example.org/m-1.0.tar.gz#sha256={'b' * 64}",
]


@pytest.mark.parametrize("text", PINS)
def test_a_requirement_pins_one_release(text):
    assert pin_of(text).package == "my-model"


@pytest.mark.parametrize(
    "text",
    [
        *("mine", "mine>=1", "mine==1.*", "-e .", "./mine", "mine==1.zip", "mine==1 --pre"),
        *("mine @ file:///mine", "mine @ git+https://example.org/a@main", "mine==1\n"),
        f"mine @ git+https://user:secret@example.org/a@{'a' * 40}",
    ],
)
def test_other_requirements_are_refused(text):
    with pytest.raises(ValueError, match="must pin one release"):
        pin_of(text)


@given(st.sampled_from(PINS), st.integers(0, 60), st.sampled_from([*";$`'\"\\\n&<é", " -e "]))
def test_no_requirement_holds_an_option_or_a_shell_character(text, place, inserted):
    with pytest.raises(ValueError, match="must pin one release"):
        pin_of(text[:place] + inserted + text[place:])
