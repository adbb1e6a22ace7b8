"""What releases 0.1.0 (commit 649a937) and 0.2.0 (commit 812a1e3) stored still opens whole.

Those releases wrote the archives, from invented links. Each archive holds a workspace with added
datasets, split folders with scores, and its leaderboard. The links of ``lab-*.zip`` have names
that the two releases read differently.
"""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from mlflow import MlflowClient

import cdabench
from cdabench.metrics.evaluation import evaluate_fold
from cdabench.metrics.values import METRICS
from cdabench.protocols.mistakes import CONDITIONS
from cdabench.records.record_files import read_record, read_records, write_record
from cdabench.tracking import local

FORMATS = Path(__file__).parent / "formats"


@pytest.fixture
def old(tmp_path):
    shutil.unpack_archive(FORMATS / "release-0.1.0.zip", tmp_path)
    return tmp_path


@pytest.fixture(params=["0.1.0", "0.2.0"])
def lab(request, real_data, tmp_path, monkeypatch):
    shutil.unpack_archive(FORMATS / f"lab-{request.param}.zip", tmp_path)
    monkeypatch.chdir(tmp_path)
    return request.param


def holds(new, stored):
    if isinstance(stored, dict):
        return all(holds(new[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return all(holds(*each) for each in zip(new, stored, strict=True))
    return new == stored


def opens_whole(path):
    record = read_record(path)
    content = record.model_dump(mode="json") | {"mistake": record.mistake}
    return holds(content, json.loads(path.read_text("utf-8")))


def test_records_and_their_scores_open_whole(old, workspace):
    paths = [FORMATS / "record-1.json", *workspace.glob("records/*.json")]
    assert len(paths) == 10
    for path in paths:
        assert opens_whole(path)
    for record in read_records(workspace / "records"):
        if record.status == "finished":
            (fold,) = cdabench.load_split(record).folds
            measured = evaluate_fold(cdabench.load_scores(record.id), fold).metrics
            assert measured["auc"] == record.mean("auc")


def test_the_board_is_as_it_was(old):
    then, now = pd.read_csv(old / "leaderboard.csv"), cdabench.leaderboard(official=False)
    same = [
        "id",
        "model",
        "dataset",
        "rank",
        "low",
        "high",
        *then.columns.intersection(METRICS),
    ]
    pd.testing.assert_frame_equal(
        *(each[same].map(lambda x: x if pd.notna(x) else 0) for each in (now, then))
    )
    assert now.command.isna().all()


def test_a_split_folder_evaluates_and_the_mlflow_store_is_made_again(old, workspace):
    before = pd.read_csv(old / "leaderboard.csv").set_index("model").auc["votes"]
    assert cdabench.evaluate(old / "folds", "votes").auc[0] == before
    client = MlflowClient(local.address_of(workspace / "mlflow.db"))
    runs = client.search_runs([client.get_experiment_by_name("cdabench").experiment_id])
    finished = {r.id for r in read_records(workspace / "records") if r.status == "finished"}
    assert {run.data.tags["cdabench.record"] for run in runs} == finished
    assert len(list(workspace.glob("mlflow-*.db"))) == 1


def test_old_folds_that_gave_fewer_links_to_fit_get_a_table_of_their_own(old):
    cdabench.evaluate(old / "folds", "votes")
    options = json.loads((old / "folds/split.json").read_text())
    cdabench.run("gip-rls", options["dataset"], "temporal", repeats=1, controls=False)
    titles = [x.title for x in cdabench.leaderboard_tables(official=False) if not x.is_outdated]
    assert sorted("folds of release 0.1.0" in title for title in titles) == [False, True]


def test_a_record_of_format_2_keeps_its_figures_its_split_and_a_table_of_its_own(
    real_data, workspace
):
    path = FORMATS / "record-2.json"
    record = read_record(path)
    assert opens_whole(path)
    assert cdabench.load_split(record).folds_fingerprint == record.split.fingerprint
    assert record.command.endswith("--protocol by-study --repeats 1")
    write_record(record, workspace / "records")
    (table,) = cdabench.leaderboard_tables()
    assert table.title.endswith("outdated: release 0.1.0")
    (row,) = table.rows
    assert (row.estimate.low, row.estimate.high) == pytest.approx((0.505, 0.521), abs=5e-4)


def test_every_record_of_a_workspace_finds_its_data_and_scores(lab, workspace):
    paths = [*workspace.glob("records/*.json"), *workspace.glob("audits/*.json")]
    assert len(paths) > 10
    assert all(map(opens_whole, paths))
    for record in read_records(workspace / "records"):
        split = cdabench.load_split(record)
        for fold, auc in zip(split.folds, record.metrics["auc"].folds, strict=True):
            assert (
                evaluate_fold(cdabench.load_scores(record.id, fold.number), fold).metrics["auc"]
                == auc
            )
    stored = pd.read_csv("leaderboard.csv").set_index("id").sort_index()
    board = cdabench.leaderboard(official=False).set_index("id").sort_index()
    columns = ["model", "rank", "matched_auc", "low", "high", "auc"]
    pd.testing.assert_frame_equal(board[columns], stored[columns], check_dtype=False)


def test_an_added_dataset_is_the_one_that_was_added(lab, workspace):
    recorded = {x.dataset.name: x.dataset for x in read_records(workspace / "records")}["lab"]
    assert cdabench.load_dataset("lab@2").fingerprint == recorded.fingerprint
    assert len(cdabench.load_dataset("lab").links) == recorded.counts["links"]


@pytest.mark.parametrize("protocol", ["temporal", "external"])
def test_a_split_folder_gives_its_figures_again(lab, protocol):
    stored = pd.read_csv("leaderboard.csv").set_index(["model", "protocol"])
    again = cdabench.evaluate(f"folds-{protocol}", "again")
    assert again.auc[0] == pytest.approx(stored.auc["votes", protocol], abs=1e-12)


def test_a_dataset_that_was_rebuilt_for_a_split_folder_outlives_its_files(lab, workspace):
    first = cdabench.evaluate("folds-temporal", "again")
    shutil.rmtree(workspace / "datasets")
    assert cdabench.evaluate("folds-temporal", "once more").auc[0] == first.auc[0]


def test_the_sentences_of_an_old_audit_become_identifiers(tmp_path, workspace):
    shutil.unpack_archive(FORMATS / "lab-0.2.0.zip", tmp_path)
    records = read_records(workspace / "audits")
    assert {record.mistakes for record in records} == {(), *CONDITIONS}
    assert {record.dataset.rewired_from for record in records} == {"", "lab"}
    path = tmp_path / "record.json"
    text = "training links scored + leaking inputs as they are"
    path.write_text(
        json.dumps(records[0].model_dump(mode="json", exclude={"mistakes"}) | {"mistake": text})
    )
    assert read_record(path).mistakes == ("training_scored", "leaking_input")
