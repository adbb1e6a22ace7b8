"""Suites and tuning."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cdabench
import faulty
from cdabench import split
from cdabench.protocols.fold import Labelled
from cdabench.records.record_files import read_records
from cdabench.runs.execution import Execution
from cdabench.runs.job import Job
from cdabench.suites.schema import read_suite
from waiting import lines


def test_a_suite_runs_its_grid_once(cli, faulty_env, tmp_path):
    log = tmp_path / "fits.log"
    (tmp_path / "grid.toml").write_text(
        f"""
        datasets = "demo"
        protocols = ["temporal"]
        repeats = 1
        [[grid]]
        models = ["counted", "gip-rls", "rwr"]
        params = {{ power = [1, 2], log = '{log}' }}
        left_out = {{ rwr = "Too slow." }}
        """
    )

    def suite(*options):
        return json.loads(cli("suite", "grid.toml", "--json", *options, env=faulty_env).stdout)

    plan = suite("--dry-run")
    assert [each["status"] for each in plan[:4]] == ["waiting", "waiting", "skipped", "waiting"]
    assert not log.exists()
    first = suite("--export", "out")
    assert [each["params"]["power"] for each in first if each["model"] == "counted"] == [1, 2]
    assert (first[2]["model"], first[2]["error"]) == ("rwr", "Too slow.")
    assert suite() == first
    assert len(lines(log)) == 4  # Each of the two runs, and its refit.
    assert {each.id for each in read_records(tmp_path / "out")} == {each["id"] for each in first}
    assert "Of those, 2 are" in cli("suite", "grid.toml", "--dry-run", env=faulty_env).stdout
    assert "finished" in {run["status"] for run in suite("--dry-run", "--reuse")[:2]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("models = [", "not TOML"),
        ("model = 'rwr'\ndatasets = 'demo'", "models: Field required"),
        ("models = 'rwr'\ndatasets = 'demo'\nrepeats = 'two'", "repeats = 'two'"),
        ("models = 'rwrr'\ndatasets = 'demo'", "Did you mean rwr"),
        ("models = 'rwr'\ndatasets = 'demo'\nparams = {epochs = 1}", "Unknown parameter"),
        ("models = 'rwr'\ndatasets = 'demo'\ncutoff = 2018", "no effect"),
        ("models = 'rwr'\ndatasets = 'demo'\ntrials = 1", "at least 2 trials"),
        ("models = 'rwr'\ndatasets = 'demo'\nbaseline = 'rwrr'", "baseline.*Did you mean rwr"),
        ("models = 'rwr'\ndatasets = 'demo'\nmetrics = 'aucc'", "Did you mean auc"),
        ("models = 'rwr'\ndatasets = 'demo'\nfigures = 'rok'", "Did you mean roc"),
        ("models = 'rwr'\ndatasets = 'demo'\nvariants = {a = {}, b = {}}", "are both rwr"),
        ("models = 'rwr'\ndatasets = 'demo'\nvariants.a.epochs = 1", "Unknown parameter"),
        ("models = 'rwr'\ndatasets = 'demo'\nvariants.a.x = 1\nparams.x = 2", "x is set both"),
        (
            "models = 'rwr'\ndatasets = 'demo'\ngrid = [{metrics = 'auc'}, {metrics = 'f1'}]",
            "differ in `metrics`",
        ),
        ("models = 'rwr'\ndatasets = 'demo'\ntables = 'case'", "Did you mean cases"),
        ("models = 'rwr'\ndatasets = 'demo'\ndiseases = 2", "`diseases` has no effect"),
        ("models = 'rwr'\ndatasets = 'demo'\ntables = 'audit'\ntrials = 2", "cannot be tuned"),
        ("models = 'official'\ndatasets = 'demo'\nseed = 5", "no current official record"),
        ("grid = 3", r"\[\[grid\]\]"),
        (
            "models = 'rwr'\ndatasets = 'demo'\n[params]\n"
            + "".join(f"p{n} = [1, 2]\n" for n in range(40)),
            "limit",
        ),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_suite_is_refused_before_anything_runs(text, message, tmp_path, workspace):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(cdabench.InputError, match=message):
        cdabench.suite(tmp_path / "bad.toml")
    assert not workspace.exists()


@given(
    st.lists(st.sampled_from(["models", "datasets", "grid", "params", "seed"]), unique=True),
    st.data(),
)
def test_any_suite_file_is_read_or_refused_clearly(tmp_path_factory, keys, data):
    values = st.sampled_from(["1", "'a'", "[]", "['a']", "{a = 1}", "[{models = 'a'}]", "[[1]]"])
    path = tmp_path_factory.mktemp("suite") / "any.toml"
    path.write_text("".join(f"{key} = {data.draw(values)}\n" for key in keys), encoding="utf-8-sig")
    try:
        found = all(grid.models and grid.datasets for grid in read_suite(path).grids)
    except cdabench.InputError as error:
        found = str(path) in str(error)
    assert found


def test_tuning_finds_a_better_setting_and_is_marked(cli, faulty_env):
    arguments = [
        "--model",
        "backwards",
        "--dataset",
        "demo",
        "--protocol",
        "temporal",
        "--param",
        "power=1",
        "--json",
    ]
    plain = json.loads(cli("run", *arguments, env=faulty_env).stdout)[0]
    tuned = json.loads(cli("tune", "--trials", "5", *arguments, env=faulty_env).stdout)[0]
    assert (
        plain["metrics"]["matched_auc"]["mean"]
        < 0.4
        < 0.6
        < tuned["metrics"]["matched_auc"]["mean"]
    )
    assert list(tuned["tuned"][0]) == ["sign"]
    assert list(cdabench.leaderboard().label[:2]) == ["backwards [power=1.0, tuned 5]", "backwards"]


def test_tuning_ignores_the_test_links():
    setting = split("demo")
    fold = setting.folds[0]
    swapped = replace(fold, test=Labelled(fold.test.negatives, fold.test.links))
    job = Job(cdabench.get_model("gip-rls"), setting, trials=6)
    first, second = (
        replace(job.task(each, Execution()), clusters=())()[0] for each in (fold, swapped)
    )
    assert first.cost.tuned == second.cost.tuned != {}
    assert first.evaluation.metrics["auc"] == pytest.approx(1 - second.evaluation.metrics["auc"])


def test_a_model_without_a_search_space_is_not_tuned():
    found = cdabench.tune(faulty.Votes, "demo", controls=False).iloc[0]
    assert (found.status, found.error) == ("skipped", "It has no parameter left to tune.")


def test_each_seed_of_a_list_is_a_split_of_its_own(tmp_path):
    file = tmp_path / "seeds.toml"
    file.write_text("models = 'gip-rls'\ndatasets = 'demo'\nseed = [0, 7]")
    (waiting,) = cdabench.suite_report(file).sections
    assert [panel.title for panel in waiting.panels] == [f"demo, 5fold, seed {x}" for x in (0, 7)]
    runs = cdabench.suite(file, jobs=1).query("model == 'gip-rls'")
    assert runs.auc.nunique() == 2
    shown = cdabench.suite_frame(cdabench.suite_report(file)).query("not control")
    assert dict(zip(shown.seed, shown.id, strict=True)) == dict(zip((0, 7), runs.id, strict=True))
    file.write_text("models = 'gip-rls'\ndatasets = 'demo'\nseed = 7")
    assert cdabench.suite_frame(cdabench.suite_report(file)).id[0] == runs.id.iloc[1]
