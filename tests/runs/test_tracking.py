"""Logging to real MLflow: the workspace's store, and a server on loopback."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import ExitStack, closing
from itertools import takewhile
from pathlib import Path

import pytest
from mlflow import MlflowClient
from playwright.sync_api import sync_playwright

import cdabench
import faulty
from cdabench.files import cache_path, locked
from cdabench.records.record_files import read_records, write_record
from cdabench.tracking import local, mirror, tracker
from waiting import free_port, listening, started, wait_until


def store_of(workspace):
    return local.address_of(workspace / "mlflow.db")


def new_store(folder):
    assert cdabench.sync(folder)["sent"] == 0
    return store_of(folder)


def logged_ids(workspace):
    return sorted(run.data.tags["cdabench.record"] for run in logged(store_of(workspace))[1])


def logged(address):
    client = MlflowClient(address)
    experiment = client.get_experiment_by_name("cdabench").experiment_id
    runs = client.search_runs([experiment], max_results=5000)
    return client, [run for run in runs if "mlflow.parentRunId" not in run.data.tags], runs


def execute_sql(workspace, statement):
    with closing(sqlite3.connect(workspace / "mlflow.db")) as database, database:
        database.execute(statement)


def run_votes(protocol="temporal", **options):
    options = {"repeats": 1, "controls": False, "jobs": 1} | options
    return cdabench.run_records(faulty.Votes, "demo", protocol, **options)[0]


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
    address = new_store(tmp_path / "server")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
    result = cli("run", "--model", "null-orphan", "--dataset", "demo", "--protocol", "temporal")
    assert "`cdabench sync` sends them later" in result.stderr
    assert "not available" in cli("sync", code=1).stderr
    records = read_records(workspace / "records")
    assert not (workspace / "mlflow.db").exists()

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


def test_telemetry_is_off(tmp_path, monkeypatch):
    monkeypatch.delenv("MLFLOW_DISABLE_TELEMETRY")
    tracker.prepare_environment()
    from mlflow.environment_variables import MLFLOW_DISABLE_TELEMETRY

    assert MLFLOW_DISABLE_TELEMETRY.get() is True


def test_a_password_in_the_address_is_not_shown(workspace):
    with pytest.raises(cdabench.CdabenchError) as caught, local.Store(workspace, None).errors():
        raise OSError("request to http://ann:secret@127.0.0.1:1/api failed")
    assert "secret" not in str(caught.value)


def test_a_damaged_template_is_made_again(workspace, tmp_path, monkeypatch):
    new_store(tmp_path / "first")
    (tmp_path / "cache/built").mkdir(parents=True)
    for template in cache_path().glob("built/mlflow-*"):
        (tmp_path / "cache/built" / template.name).write_bytes(template.read_bytes()[:5000])
    monkeypatch.setenv("CDABENCH_CACHE", str(tmp_path / "cache"))
    run_votes()
    assert len(logged_ids(workspace)) == 1
    assert not list(workspace.glob("mlflow-*.db"))


def test_a_team_can_share_a_database_file(tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", new_store(tmp_path / "team"))
    monkeypatch.chdir(tmp_path)
    run_votes()
    assert len(list(tmp_path.glob("team/**/record.json"))) == 1
    assert cdabench.sync(tmp_path / "colleague")["pulled"] == 1


def junk(workspace):
    (workspace / "mlflow.db").write_text("junk" * 100)


def zeroed(workspace):
    content = (workspace / "mlflow.db").read_bytes()
    (workspace / "mlflow.db").write_bytes(content[:8192].ljust(len(content), b"\0"))


def upgraded(workspace):
    execute_sql(workspace, "UPDATE alembic_version SET version_num = 'later'")


def experiment_deleted(workspace):
    client = MlflowClient(store_of(workspace))
    client.delete_experiment(client.get_experiment_by_name("cdabench").experiment_id)


@pytest.mark.parametrize("damage", [junk, zeroed, upgraded, experiment_deleted])
def test_an_unusable_store_is_kept_and_rebuilt_from_the_records(damage, workspace, cli):
    record = run_votes()
    damage(workspace)
    damaged = (workspace / "mlflow.db").read_bytes()
    result = cli("sync")
    (old,) = workspace.glob("mlflow-*.db")
    assert old.read_bytes() == damaged
    assert result.stderr.endswith(
        f"rebuilt from the records. The old store is kept as {old.name}.\n"
    )
    assert result.stderr.count("\n") == 1
    assert logged_ids(workspace) == [record.id]


def test_a_session_goes_on_logging_after_its_store_is_damaged_or_deleted(workspace):
    ids = [run_votes().id]
    for seed, damage in enumerate([zeroed, junk]):
        damage(workspace)
        ids.append(run_votes(seed=seed).id)
        assert logged_ids(workspace) == sorted(ids)
    assert len(list(workspace.glob("mlflow-*.db"))) == 2
    shutil.rmtree(workspace)
    record = run_votes()
    assert logged_ids(workspace) == [record.id]


def test_the_users_own_client_does_not_hold_us_to_a_deleted_store(workspace, cli, monkeypatch):
    cli("sync")
    with monkeypatch.context() as patch:
        patch.delenv("MLFLOW_SQLALCHEMYSTORE_POOLCLASS", raising=False)
        MlflowClient(store_of(workspace)).search_experiments()
    shutil.rmtree(workspace)
    run_votes()
    assert json.loads(cli("sync", "--json").stdout)["sent"] == 0


def test_a_store_that_refuses_to_be_written_says_what_to_do(workspace, caplog):
    new_store(workspace)
    execute_sql(
        workspace, "CREATE TRIGGER t BEFORE INSERT ON metrics BEGIN SELECT RAISE(FAIL, 'no'); END"
    )
    record = run_votes()
    assert f"rename {workspace / 'mlflow.db'}" in caplog.text
    (workspace / "mlflow.db").rename(workspace / "old.db")
    assert cdabench.sync()["sent"] == 1
    assert logged_ids(workspace) == [record.id]


@pytest.mark.parametrize(
    ("damage", "advice"),
    [(upgraded, "version of MLflow"), (experiment_deleted, "restore --experiment-id 1")],
)
def test_a_teams_store_is_never_replaced(damage, advice, tmp_path, cli):
    address = new_store(tmp_path / "team")
    damage(tmp_path / "team")
    before = (tmp_path / "team/mlflow.db").read_bytes()
    assert advice in cli("sync", env={"MLFLOW_TRACKING_URI": address}, code=1).stderr
    assert (tmp_path / "team/mlflow.db").read_bytes() == before


def test_long_texts_are_cut_to_mlflows_limits(workspace):
    record = run_votes()
    model = record.model.model_copy(update={"name": "x" * 300, "params": {"long": "y" * 7000}})
    write_record(record.model_copy(update={"id": "long", "model": model}), workspace / "records")
    assert cdabench.sync()["sent"] == 1
    (run,) = (run for run in logged(store_of(workspace))[1] if "model.long" in run.data.params)
    assert (run.info.run_name, run.data.params["model.long"]) == ("x" * 250, "y" * 6000)


def test_the_command_prints_its_result_before_it_waits_for_mlflow(workspace, tmp_path):
    arguments = ["--model", "null-orphan", "--dataset", "demo", "--protocol", "temporal", "--json"]
    with ExitStack() as stack:
        with locked(workspace / "mlflow.db"):  # No run can be logged while we hold this.
            buffered = {"PYTHONUNBUFFERED": ""}
            command = stack.enter_context(
                started("cdabench", "run", *arguments, cwd=tmp_path, env=buffered)
            )
            printed = "".join(takewhile(lambda line: line != "]\n", command.stdout)) + "]"
            assert command.poll() is None
        assert command.wait(120) == 0
    assert logged_ids(workspace) == sorted(run["id"] for run in json.loads(printed))


def test_mlflow_is_imported_only_if_the_store_may_lack_a_reused_run(workspace):
    call = "cdabench.run_records('null-orphan', 'demo', 'temporal', controls=False)"
    code = (
        "import sys, cdabench, cdabench.tracking.mirror as m; m.REUSE_SECONDS = 300; "
        f"{call}; print('mlflow' in sys.modules)"
    )

    def imports_mlflow():
        return subprocess.check_output([sys.executable, "-c", code], text=True) == "True\n"

    (record,) = cdabench.run_records("null-orphan", "demo", "temporal", controls=False)
    assert not imports_mlflow()
    client, (parent,), _ = logged(store_of(workspace))
    client.delete_run(parent.info.run_id)
    assert imports_mlflow()
    assert logged_ids(workspace) == [record.id]


def test_the_store_is_opened_while_a_long_batch_still_trains(workspace, monkeypatch):
    run_votes()
    opened = threading.Event()
    monkeypatch.setattr(mirror, "REUSE_SECONDS", 0)
    monkeypatch.setattr(tracker.Tracker, "search", lambda *_: opened.set() or [])
    with mirror.mirrored(workspace):
        assert opened.wait(120)


def test_the_address_that_ui_prints_shows_the_runs(tmp_path):
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on PATH")
    workspace = tmp_path / "my runs"
    port = free_port()
    record = run_votes(workspace=workspace)
    arguments = [
        sys.executable,
        "-m",
        "cdabench",
        "ui",
        "--port",
        str(port),
        "--workspace",
        workspace,
    ]
    notes = tmp_path / "stderr.txt"
    with notes.open("w") as stream, subprocess.Popen(arguments, stderr=stream) as command:
        try:
            wait_until(lambda: listening(port))
            address = notes.read_text().split()[1]
            server = f"http://127.0.0.1:{port}/"
            assert address.startswith(server)
            with sync_playwright() as playwright:
                page = playwright.chromium.launch(executable_path=chromium).new_page()
                page.route(lambda url: not url.startswith(server), lambda route: route.abort())
                page.set_default_timeout(120_000)
                page.goto(address)
                page.get_by_role("link", name=record.label, exact=True).wait_for()
        finally:
            command.terminate()
    wait_until(lambda: not listening(port))
