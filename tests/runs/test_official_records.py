"""A suite takes the official records that fit its runs, and only those."""

from dataclasses import replace

import pytest

import cdabench
from cdabench.records.record_files import read_records
from cdabench.records.store import shipped_records
from cdabench.reports.figures.drawings import section_figures
from cdabench.runs.job import Job
from cdabench.runs.official import OfficialRuns

SHIPPED = {x.label: x for x in shipped_records("reference") if x.dataset.name == "demo"}


@pytest.fixture
def suite(tmp_path):
    def written(text):
        (tmp_path / "s.toml").write_text(f"datasets = 'demo'\n{text}")
        return tmp_path / "s.toml"

    return written


@pytest.fixture
def ship(monkeypatch):
    return lambda *x: monkeypatch.setattr("cdabench.runs.official.shipped_records", lambda _: x)


def test_the_scaffold_on_an_official_split_trains_only_the_new_model(tmp_path, real_data):
    file = cdabench.new_plugin("newcomer", tmp_path) / "paper.toml"
    text = file.read_text().partition('[[grid]]\ntitle = "Ablation"')[0]
    text = text.replace('datasets = "demo"', 'datasets = "circr2disease-v2"')
    text = text.replace('protocols = "development"', 'protocols = "by-study"')
    file.write_text(text.replace("folds = 3", "repeats = 1"))
    plan = cdabench.plan_suite(file).set_index("model").status
    assert plan[plan == "waiting"].index.tolist() == ["newcomer"]
    assert set(plan.index) == {"newcomer", *(x.model.name for x in shipped_records("tuned"))}


def test_the_suite_its_paper_and_its_report_share_official_records(suite, tmp_path, workspace):
    cdabench.new_plugin("entrant", tmp_path)
    file = suite("models = ['entrant/cdabench_model_entrant.py', 'official']\nfigures = 'recall'")
    records = cdabench.suite_records(file, paper=tmp_path / "paper", jobs=1)
    assert [x.label for x in read_records(workspace / "records")] == ["entrant"]
    assert {x.id for x in records[1:]} == {x.id for x in SHIPPED.values()}
    report = cdabench.suite_report(file)
    assert set(cdabench.suite_frame(report).id) == {x.id for x in records}
    (drawing,) = section_figures(report.sections[0])
    assert "hold no scores: bi-sgtar" in drawing.caption
    assert drawing.caption.endswith("and the controls.")
    text = (tmp_path / "paper/results.tex").read_text("utf-8")
    assert "taken from cdabench's official records" in text
    assert "is ours" not in text
    assert text.count("circrank was made by the authors of cdabench") == 1


@pytest.mark.parametrize(
    "change",
    [
        {"metrics_version": 2},
        {"status": "failed"},
        {"model": {"version": 99}},
        {"model": {"kind": "theirs.GipRls"}},
        {"model": {"params": {"sigma": 123}}},
        {"model": {"trials": 5}},
        {"model": {"inputs": ("sequences",)}},
        {"model": {"supplied": {"semantics": "abc"}}},
        {"dataset": {"fingerprint": "other"}},
        {"split": {"fingerprint": "other"}},
    ],
    ids=str,
)
def test_a_record_that_differs_in_anything_does_not_fit(change, ship):
    job = Job(cdabench.get_model("gip-rls"), cdabench.split("demo"))
    record = SHIPPED["gip-rls"]
    ship(record)
    assert OfficialRuns().of_job(job) is record
    assert OfficialRuns().of_job(replace(job, left_out="Not today.")) is None
    update = {
        key: getattr(record, key).model_copy(update=value) if isinstance(value, dict) else value
        for key, value in change.items()
    }
    ship(record.model_copy(update=update))
    assert OfficialRuns().of_job(job) is None


def test_an_edited_model_has_no_official_record(suite, monkeypatch):
    monkeypatch.setattr("cdabench.runs.job.is_as_released", lambda _: False)
    assert set(cdabench.plan_suite(suite("models = 'gip-rls'")).status) == {"waiting"}


def test_a_run_that_was_left_out_is_skipped_with_its_reason(suite, ship, caplog, workspace):
    skipped = {"status": "skipped", "error": "It takes an hour.", "folds": (), "metrics": {}}
    controls = (x for x in SHIPPED.values() if x.model.control)
    ship(SHIPPED["mhda"].model_copy(update=skipped), *controls)
    assert cdabench.plan_suite(suite("models = 'mhda'")).status[0] == "waiting"
    file = suite("models = 'official'")
    planned = cdabench.plan_suite(file).iloc[0]
    assert (planned.status, planned.reason) == ("skipped", "It takes an hour.")
    assert cdabench.suite_records(file)[0].status == "skipped"
    assert "It takes an hour. --no-official would train it." in caplog.text
    assert "Skipped: mhda. It takes an hour." in cdabench.render_leaderboard(
        cdabench.suite_report(file), "markdown"
    )
    assert not read_records(workspace / "records")


@pytest.mark.parametrize("option", ["rerun", "export", "official"])
def test_a_suite_can_be_made_to_train_and_then_keeps_its_own_runs(
    option, suite, tmp_path, monkeypatch
):
    monkeypatch.setattr("cdabench.runs.job.control_jobs", lambda _: [])
    value = {"rerun": True, "export": tmp_path / "out", "official": False}[option]
    file = suite("models = 'rwr'")
    (own,) = cdabench.suite_records(file, jobs=1, **{option: value})
    assert own.id != SHIPPED["rwr"].id
    assert own.mean("auc") == pytest.approx(SHIPPED["rwr"].mean("auc"), abs=1e-3)
    assert cdabench.suite_records(file)[0].id == own.id
    assert [x.record.id for x in cdabench.suite_report(file).sections[0].rows] == [own.id]


def test_all_may_stand_beside_other_models(suite):
    models = cdabench.plan_suite(suite("models = ['rwr', 'all']")).model.tolist()
    assert models[0] == "rwr"
    assert sorted(models) == sorted(cdabench.list_models().name)
