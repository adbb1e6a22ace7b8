"""What release 0.1.0 (commit 649a937) stored, and what its docs showed, still works.

That release wrote the archive: a workspace with an added dataset, a split folder with scores, and
its leaderboard. The archive also holds the examples of its docs.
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
from cdabench.records.store import read_record, read_records, write_record
from cdabench.tracking import local
from examples import run_examples

FORMATS = Path(__file__).parent / "formats"


@pytest.fixture
def old(tmp_path):
    shutil.unpack_archive(FORMATS / "release-0.1.0.zip", tmp_path)
    return tmp_path


def holds(new, stored):
    if isinstance(stored, dict):
        return all(holds(new[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return all(holds(*each) for each in zip(new, stored, strict=True))
    return new == stored


def test_records_and_their_scores_open_whole(old, workspace):
    paths = [FORMATS / "record-1.json", *workspace.glob("records/*.json")]
    assert len(paths) == 10
    for path in paths:
        assert holds(read_record(path).model_dump(mode="json"), json.loads(path.read_text("utf-8")))
    (fold,) = cdabench.split("mine@1", "temporal").folds
    for record in read_records(workspace / "records"):
        if record.status == "finished":
            measured = evaluate_fold(cdabench.load_scores(record.id), fold).metrics
            assert measured["auc"] == record.mean("auc")


def test_the_board_is_as_it_was(old):
    then, now = pd.read_csv(old / "leaderboard.csv"), cdabench.leaderboard(official=False)
    then["command"] = then.command.str.replace("--dataset mine", "--dataset mine@1")
    same = [
        "id",
        "model",
        "dataset",
        "rank",
        "low",
        "high",
        "command",
        *then.columns.intersection(METRICS),
    ]
    pd.testing.assert_frame_equal(
        *(each[same].map(lambda x: x if pd.notna(x) else 0) for each in (now, then))
    )
    # Its MHDA was another network, and only that one is marked.
    assert list(now.model[now.label != then.label]) == ["mhda"]


def test_a_split_folder_evaluates_and_the_mlflow_store_is_made_again(old, workspace):
    before = pd.read_csv(old / "leaderboard.csv").set_index("model").auc["votes"]
    assert cdabench.evaluate(old / "folds", "votes").auc[0] == before
    client = MlflowClient(local.address_of(workspace / "mlflow.db"))
    runs = client.search_runs([client.get_experiment_by_name("cdabench").experiment_id])
    finished = {r.id for r in read_records(workspace / "records") if r.status == "finished"}
    assert {run.data.tags["cdabench.record"] for run in runs} == finished
    assert len(list(workspace.glob("mlflow-*.db"))) == 1


@pytest.mark.parametrize(
    "page", ["audit", "leaderboards", "protocols", "publishing", "running", "statistics"]
)
def test_its_documented_examples_run(page, old, workspace, cli):
    shutil.rmtree(workspace)
    run_examples(old / "docs" / f"{page}.md", cli, old)


def test_a_record_of_format_2_keeps_its_figures_its_split_and_a_table_of_its_own(
    real_data, workspace
):
    path = FORMATS / "record-2.json"
    record = read_record(path)
    assert holds(record.model_dump(mode="json"), json.loads(path.read_text("utf-8")))
    assert cdabench.split(**record.split.options.given).fingerprint == record.split.fingerprint
    assert record.command.endswith("--protocol by-study --repeats 1")
    write_record(record, workspace / "records")
    (table,) = cdabench.leaderboard_tables()
    assert table.title.endswith("metrics version 1")
    (row,) = table.rows
    assert (row.estimate.low, row.estimate.high) == pytest.approx((0.505, 0.521), abs=5e-4)
