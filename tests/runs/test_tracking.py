"""Logging to real MLflow: the workspace's store, and a server on loopback."""

import json
import shutil
import sqlite3
import urllib.request
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from mlflow import MlflowClient

import cdabench
import faulty
from cdabench.files import cache_path
from cdabench.records.store import read_records, write_record
from cdabench.tracking import local, own_store, tracker
from waiting import free_port, listening, started, wait_until


def store_of(workspace):
    local.prepare_store(workspace)
    return local.address_of(workspace / "mlflow.db")


def logged(address):
    client = MlflowClient(address)
    experiment = client.get_experiment_by_name("cdabench").experiment_id
    runs = client.search_runs([experiment], max_results=5000)
    return client, [run for run in runs if "mlflow.parentRunId" not in run.data.tags], runs


def run_votes(protocol="temporal", **options):
    return cdabench.run_records(faulty.Votes, "demo", protocol, controls=False, jobs=1, **options)[
        0
    ]


def test_a_run_is_a_parent_with_folds_and_survives_a_move(tmp_path):
    before, after = tmp_path / "old place", tmp_path / "new 100% place?"
    record = run_votes("5fold", workspace=before, params={"power": 2})
    shutil.move(before, after)
    run_votes(workspace=after)
    assert not before.exists()

    client, parents, runs = logged(store_of(after))
    (parent,) = (run for run in parents if run.data.tags["cdabench.record"] == record.id)
    assert (parent.info.status, parent.data.params["model.power"]) == ("FINISHED", "2.0")
    assert parent.data.metrics["matched_auc"] == record.mean("matched_auc")
    children = [
        run for run in runs if run.data.tags.get("mlflow.parentRunId") == parent.info.run_id
    ]
    assert sorted(run.data.metrics["auc"] for run in children) == sorted(
        record.metrics["auc"].folds
    )
    assert {(run.data.params["model"], run.data.params["dataset"]) for run in children} == {
        ("votes", "demo")
    }
    assert parent.data.metrics["auc_sd"] == record.metrics["auc"].sd
    assert parent.data.metrics["matched_auc_low"] < record.mean("matched_auc")
    took = (record.created - record.started).total_seconds()
    assert parent.info.end_time - parent.info.start_time == round(1000 * took) > 0
    attached = client.download_artifacts(parent.info.run_id, "record.json", str(tmp_path))
    assert cdabench.Record.model_validate_json(Path(attached).read_text()) == record
    assert cdabench.load_scores(record.id, workspace=after).shape == (240, 36)


@pytest.mark.parametrize("again", ["run", "sync"])
def test_a_record_that_was_half_sent_is_sent_again(again, workspace, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(own_store, "write_whole", lambda *_: 1 / 0)
        patch.setattr(MlflowClient, "log_text", lambda *_: 1 / 0)
        run_votes()
        with pytest.raises(cdabench.CdabenchError):
            cdabench.sync()
    if again == "run":
        run_votes()
    assert cdabench.sync()["sent"] == (again == "sync")
    assert cdabench.sync()["sent"] == 0
    _, parents, runs = logged(store_of(workspace))
    assert (len(parents), len(runs)) == (1, 2)


def test_eight_commands_at_once_all_land(tmp_path, workspace):
    arguments = [
        "run",
        "--model",
        "null-orphan",
        "--dataset",
        "demo",
        "--protocol",
        "temporal",
        "--jobs",
        "1",
        "--json",
    ]
    with ExitStack() as stack:
        commands = [
            stack.enter_context(started("cdabench", *arguments, "--seed", seed % 7, cwd=tmp_path))
            for seed in range(8)
        ]
        ids = {
            run["id"] for each in commands for run in json.loads(each.communicate(timeout=250)[0])
        }
    assert [each.returncode for each in commands] == [0] * 8
    records = read_records(workspace / "records")
    assert {record.id for record in records} == ids
    assert {record.split.seed for record in records} == set(range(7))
    _, parents, _ = logged(store_of(workspace))
    assert sorted(run.data.tags["cdabench.record"] for run in parents) == sorted(ids)
    assert {run.data.tags["cdabench.control"] for run in parents} == {"true"}


def test_a_team_syncs_through_a_server_that_was_down(cli, tmp_path, workspace, monkeypatch):
    port = free_port()
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
    result = cli("run", "--model", "null-orphan", "--dataset", "demo", "--protocol", "temporal")
    assert "`cdabench sync` sends them later" in result.stderr
    assert "not available" in cli("sync", code=1).stderr
    records = read_records(workspace / "records")
    assert not (workspace / "mlflow.db").exists()

    address = store_of(tmp_path / "server")
    options = [
        "--backend-store-uri",
        address,
        "--host",
        "127.0.0.1",
        "--port",
        port,
        "--workers",
        1,
    ]
    env = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with started("mlflow", "server", *options, cwd=tmp_path, env=env):
        wait_until(lambda: listening(port))
        assert json.loads(cli("sync", "--json").stdout)["sent"] == len(records)
        # A thousand newer runs, whose records the colleague has, push ours to the second page.
        client, parents, _ = logged(address)
        for number in range(1000):
            tags = {tracker.STATE_TAG: "complete", tracker.RECORD_TAG: "known"}
            client.create_run(parents[0].info.experiment_id, 2**41 + number, tags)
        write_record(records[0].model_copy(update={"id": "known"}), tmp_path / "colleague/records")
        counts = cdabench.sync(tmp_path / "colleague")
    assert counts == {"sent": 0, "pulled": len(records), "unreadable": 0}
    assert [r for r in read_records(tmp_path / "colleague/records") if r.id != "known"] == records


def test_the_ui_serves_the_workspace_on_loopback(tmp_path):
    spaced, port = tmp_path / "my runs", free_port()
    run_votes(workspace=spaced)
    with started("cdabench", "ui", "--port", port, "--workspace", spaced, cwd=tmp_path) as command:
        wait_until(lambda: listening(port))
        query = "api/2.0/mlflow/experiments/get-by-name?experiment_name=cdabench"
        with urllib.request.urlopen(f"http://127.0.0.1:{port}/{query}", timeout=120) as response:
            assert json.load(response)["experiment"]["name"] == "cdabench"
        assert command.poll() is None
        command.terminate()
        wait_until(lambda: not listening(port))


def test_telemetry_is_off(tmp_path, monkeypatch):
    from cdabench.tracking.environment import prepare_environment

    monkeypatch.delenv("MLFLOW_DISABLE_TELEMETRY")
    prepare_environment()
    from mlflow.environment_variables import MLFLOW_DISABLE_TELEMETRY

    assert MLFLOW_DISABLE_TELEMETRY.get() is True


def test_a_password_in_the_address_is_not_shown():
    with pytest.raises(cdabench.CdabenchError) as caught, tracker.tracking_errors():
        raise OSError("request to http://ann:secret@127.0.0.1:1/api failed")
    assert "secret" not in str(caught.value)


def test_a_damaged_store_is_named_and_can_be_made_again(workspace, caplog):
    workspace.mkdir()
    (workspace / "mlflow.db").write_text("junk" * 100)
    assert run_votes().status == "finished"
    assert "mlflow.db is damaged" in caplog.text
    assert [each.read_text() for each in workspace.glob("mlflow-*.db")] == ["junk" * 100]
    assert len(logged(store_of(workspace))[1]) == 1


def test_a_damaged_template_is_made_again(workspace, tmp_path, monkeypatch, caplog):
    store_of(tmp_path / "first")
    (tmp_path / "cache/built").mkdir(parents=True)
    for template in cache_path().glob("built/mlflow-*"):
        (tmp_path / "cache/built" / template.name).write_bytes(template.read_bytes()[:5000])
    monkeypatch.setenv("CDABENCH_CACHE", str(tmp_path / "cache"))
    run_votes()
    assert (len(logged(store_of(workspace))[1]), caplog.text) == (1, "")


def test_a_team_can_share_a_database_file(tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", store_of(tmp_path / "team"))
    monkeypatch.chdir(tmp_path)
    run_votes()
    assert len(list(tmp_path.glob("team/**/record.json"))) == 1
    assert cdabench.sync(tmp_path / "colleague")["pulled"] == 1


def test_a_store_of_a_later_mlflow_is_set_aside_or_named(workspace, tmp_path, monkeypatch, caplog):
    store_of(workspace)
    with closing(sqlite3.connect(workspace / "mlflow.db")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = 'later'")
    shutil.copy(workspace / "mlflow.db", tmp_path / "team.db")
    (workspace / "mlflow.place").write_text("another version")
    run_votes()
    assert "is from another version of MLflow" in caplog.text
    assert len(logged(store_of(workspace))[1]) == 1
    monkeypatch.setenv("MLFLOW_TRACKING_URI", local.address_of(tmp_path / "team.db"))
    with pytest.raises(cdabench.CdabenchError, match="Another version of MLflow made the store"):
        cdabench.sync()


def test_our_rows_in_the_workspaces_store_are_those_that_mlflow_writes(workspace, tmp_path):
    (record,) = cdabench.run_records("rwr", "demo", "temporal", controls=False)
    log = {"loss": [(1, 2.0), (3, None), (2, 0.5)], "auc": [(1, 0.1), (1, 0.3), (1, 0.1)]}
    model = record.model.model_copy(update={"name": "x" * 300, "params": {"long": "y" * 7000}})
    folds = (record.folds[0].model_copy(update={"log": log}),)
    record = record.model_copy(update={"id": "odd", "folds": folds, "model": model, "error": "Oh."})
    dumps = []
    for name, connect in (
        ("ours", own_store.OwnStore),
        ("theirs", lambda x: tracker.Tracker(x, None)),
    ):
        (folder := tmp_path / name).mkdir()
        for _ in range(2):
            connect(folder).send(record)
        with closing(sqlite3.connect(folder / "mlflow.db")) as database:
            ids = dict(database.execute("SELECT run_uuid, substr(name, 1, 9) FROM runs"))
            lines = [
                x for x in database.iterdump() if x.startswith("INSERT") and "experiments" not in x
            ]
        lines += [path.as_uri() + path.read_text() for path in folder.glob("mlflow-art*/**/*.json")]
        text = "\n".join(lines).replace(folder.as_uri(), "")
        for run_id, own in ids.items():
            text = text.replace(run_id, own)
        dumps.append(sorted(text.splitlines()))
    assert dumps[0] == dumps[1]
    assert sum('"metrics"' in line for line in dumps[0]) > 30


def test_a_quick_run_does_not_load_mlflow(cli):
    printed = cli(
        "run", "--model", "rwr", "--dataset", "demo", env={"PYTHONPROFILEIMPORTTIME": "1"}
    )
    assert "cdabench.tracking.own_store" in printed.stderr
    assert "mlflow.tracking" not in printed.stderr
