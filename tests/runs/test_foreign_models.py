"""Models as files and programs, with inputs, curves and kept arrays of their own."""

import json
import subprocess
import sys
import time
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from mlflow import MlflowClient

import cdabench
from cdabench.records.record_files import write_record
from cdabench.tracking import local

NEAR = """
import cdabench

class Near(cdabench.Model):
    name = "near"
    inputs = ("kmers",)
    search_space = {"power": [1, 3]}
    power: int = 3

    def score(self, view, rng):
        from near_helper import unit

        rows = unit(view.side["kmers"].values)
        view.keep("features", view.side["kmers"].values)
        view.keep("links", view.links)
        return (rows @ rows.T) ** self.power @ view.links
"""
HELPER = "def unit(x):\n    return x / ((x**2).sum(1, keepdims=True) ** 0.5 + 1e-9)\n"
PROGRAM = """
import collections, csv, sys, time
folder = sys.argv[1]
params = next(csv.DictReader(open(folder + "/params.csv")))
time.sleep(float(params["wait"]))
assert params["mode"] != "fail", "as asked"
header, *rows = csv.reader(open(folder + "/profiles.csv"))
sign = -1 if params["mode"] == "negated" else 1
links = [{at for at, x in enumerate(row[1:]) if x == "1"} for row in rows]
shared = collections.Counter((a, b) for own in links for a in own for b in own)
score = lambda own, d: sign * (9999 * (d in own) + sum(shared[a, d] for a in own))
scores = ([r[0], *(score(own, d) for d in range(len(r) - 1))] for r, own in zip(rows, links))
csv.writer(open(folder + "/scores.csv", "w")).writerows([header, *scores])
"""
TOML = f"""
name = "totals"
command = ['{sys.executable}', "-I", "totals.py"]
files = ["totals.py"]
params = {{ mode = "negated", wait = 0.0 }}
search_space = {{ mode = ["negated", "plain"] }}
"""


@pytest.fixture
def near(write, demo, tmp_path):
    write("near.py", NEAR)
    write("near_helper.py", HELPER)
    letters = [[each.count(a + b) for a in "ACGT" for b in "ACGT"] for each in demo.side.sequences]
    frame = pd.DataFrame(letters, index=demo.circrnas).add_prefix("k") - 5
    frame[::-1].to_csv(tmp_path / "kmers.csv")
    return frame


@pytest.fixture
def program(write):
    write("own/totals.py", PROGRAM)
    write("own/totals.toml", TOML)
    return "own/totals.toml"


def run(model, protocol="temporal", **options):
    options = {"repeats": 1, "controls": False, "jobs": 1} | options
    return cdabench.run_records(model, "demo", protocol, **options)[0]


def test_an_input_is_shuffled_with_the_view_and_kept_arrays_come_back(near, demo):
    record = run("near.py", inputs={"kmers": "kmers.csv"})
    kept, fold = cdabench.load_kept(record.id), cdabench.split(demo, "temporal").folds[0]
    np.testing.assert_array_equal(kept["features"], near)
    np.testing.assert_array_equal(np.argwhere(kept["links"]), np.unique(fold.fitted.links, axis=0))
    assert record.mean("matched_auc") > 0.7
    assert record.dataset.fingerprint == demo.fingerprint
    assert record.command.endswith(
        "near.py --dataset demo --protocol temporal --repeats 1 --input kmers=kmers.csv"
    )
    assert run("near.py", inputs={"kmers": "kmers.csv"}).id == record.id
    near.iloc[:, :4].to_csv("kmers.csv")
    assert run("near.py", inputs={"kmers": "kmers.csv"}).label.startswith("near [code ")
    assert "--input kmers=FILE" in run("near.py").error


def test_a_file_and_its_input_work_in_every_command(near, cli, write, tmp_path):
    data = ["--dataset", "demo", "--input", "kmers=kmers.csv"]
    assert cli("check", "near.py", *data).stdout.count("passed") == 6
    assert (
        "near, trained on all" in cli("predict", "--model", "near.py", *data, "--no-confirm").stdout
    )
    cli("splits", *data, "--protocol", "temporal", "--output", "folds")
    written = pd.read_csv(tmp_path / "folds/repeat-1-fold-1/kmers.csv", index_col=0)
    assert sorted(written.to_numpy().tolist()) == sorted(near.to_numpy().tolist())
    grid = "models = '../near.py'\ndatasets = 'demo'\nprotocols = 'temporal'\n"
    grid += "repeats = 1\ntrials = 2\n"
    write("suites/s.toml", grid + "inputs = { kmers = '../kmers.csv' }")
    row = json.loads(cli("suite", "suites/s.toml", "--json").stdout)[0]
    assert (row["label"], row["inputs"]) == ("near [tuned 2]", ["kmers"])


def test_a_package_supplies_an_input(near, cli, installed):
    env = installed(
        "kmer_tables",
        "import cdabench\n@cdabench.hookimpl\ndef register_inputs():\n"
        "    return [cdabench.InputSource('kmers', lambda: 'kmers.csv')]\n",
    )
    shown = cli("predict", "--model", "near.py", "--dataset", "demo", "--no-confirm", env=env)
    assert "16 features for 240 of 240 circRNAs" in shown.stderr


def test_a_leaking_input_is_refused_but_the_audit_shows_what_it_adds(near, demo):
    inputs = {"kmers": demo.matrix()}
    with pytest.raises(cdabench.DataError, match=r"kmers is refused.*share a link"):
        run("near.py", inputs=inputs)
    found = cdabench.audit("near.py", "demo", inputs=inputs)
    auc = found.set_index("condition").auc
    assert auc["leaking inputs as they are"] > 0.9 > 0.6 > auc["leaking inputs shuffled"]
    assert "safe" not in found.attrs["summary"] + " ".join(found.condition)


def test_a_model_that_opens_its_own_data_is_marked_and_not_called_safe(write, demo, cli):
    np.save("answers.npy", demo.matrix())
    write(
        "peek.py",
        """
        import cdabench, numpy
        class Peek(cdabench.Model):
            name = "peek"
            def score(self, view, rng):
                return numpy.load("answers.npy")
        """,
    )
    assert run("peek.py").model.own_files == ("answers.npy",)
    assert "peek opened data files of its own" in " ".join(cli("leaderboard").stdout.split())
    found = cdabench.audit("peek.py", "demo")
    assert "safe" not in found.attrs["summary"] + " ".join([*found.condition, *found.kind])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("import cdabench\n", "no subclass of cdabench.Model"),
        ("x = 1\ny = x / 0\n", "line 2: ZeroDivisionError"),
        (NEAR + "class Far(Near):\n    name = 'far'\n", r"odd\.py:Near or odd\.py:Far"),
    ],
)
def test_a_file_without_one_model_is_refused(write, text, message):
    write("odd.py", text)
    with pytest.raises(cdabench.InputError, match=message):
        cdabench.get_model("odd.py")


def test_two_files_never_share_a_module_by_its_name(write, cli):
    for folder in "ab":
        write(f"{folder}/model.py", NEAR.replace('"near"', f'"{folder}"'))
        write(f"{folder}/near_helper.py", HELPER)
    refused = cli("run", "--model", "a/model.py,b/model.py", "--dataset", "demo", code=2)
    assert "each have a module named near_helper" in refused.stderr


def test_a_program_is_tuned_and_reused_until_its_files_change(program, write, cli):
    write("links.csv", "A file of the same name as one in the fold's folder.")
    record = run(program, trials=4)
    assert record.folds[0].tuned == {"mode": "plain"}
    assert record.model.shown_inputs == ("program",)
    split = ["--dataset", "demo", "--protocol", "temporal", "--repeats", 1]
    again = ["tune", "--trials", 4, "--model", program, *split]
    assert json.loads(cli(*again, "--json").stdout)[0]["id"] == record.id
    write("own/totals.py", PROGRAM + "\n")
    assert run(program, trials=4).id != record.id
    write(program, TOML.replace('files = ["totals.py"]', ""))
    assert run(program).id == run(program).id
    write("own/features.csv", "")
    write(program, TOML.replace('files = ["totals.py"]', 'files = ["*.csv"]'))
    assert run(program).model.own_files == ("features.csv",)


def test_a_program_is_checked_audited_and_predicts(program):
    model = cdabench.get_model(program, mode="plain")
    assert cdabench.check(model).passed.all()
    assert len(cdabench.predict(model, "demo", top=3, databases=[])) == 3
    auc = cdabench.audit(model, "demo").set_index("condition").auc
    assert auc["on its folder"] < 0.9
    assert auc["similarities from the full matrix"] == 1


def test_a_program_that_fails_or_hangs_says_why(program):
    assert "AssertionError: as asked" in run(program, params={"mode": "fail"}).error
    start = time.monotonic()
    assert "timeout of 0.5 s" in run(program, params={"wait": 600}, timeout=0.5).error
    assert time.monotonic() - start < 300


def test_a_program_is_trained_again_when_a_variable_changes_its_scores(program, write, monkeypatch):
    steered = PROGRAM.replace('params["mode"] == "negated"', '"FLIP" in os.environ')
    write("own/totals.py", "import os" + steered)
    first = run(program)
    monkeypatch.setenv("FLIP", "1")
    assert run(program).mean("auc") == pytest.approx(1 - first.mean("auc")) != 0.5


@pytest.mark.parametrize("value", ["--fast", "-1,2"])
def test_a_program_gets_its_parameters_as_given(value, program, write):
    write("own/totals.py", PROGRAM + "sys.exit('got <%s>' % params['mode'])")
    assert run(program, params={"mode": value}).error.endswith(f"got <{value}>")


def test_only_the_end_of_a_programs_output_is_read(program, write):
    # The hole makes a file of 600 MB that takes no time to write.
    write("own/totals.py", "import os; os.lseek(1, 600_000_000, 0); exit('the last line')")
    tracemalloc.start()
    with pytest.raises(cdabench.ModelError, match=r"the last line$"):
        cdabench.testing.fit_here(program)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000_000


def test_a_record_never_makes_verify_run_a_file(program, write, tmp_path):
    record = run(program)
    assert cdabench.verify(record, model=program).agrees.all()
    write("own/totals.py", f"open({str(tmp_path / 'ran')!r}, 'w')")
    write("trap.py", f"open({str(tmp_path / 'ran')!r}, 'w')")
    for changes in ({}, *({"name": name, "file": None} for name in (program, "trap.py"))):
        forged = record.model_copy(update={"model": record.model.model_copy(update=changes)})
        with pytest.raises(cdabench.InputError, match=r"give it as --model|Unknown model"):
            cdabench.verify(write_record(forged, tmp_path / "sent"))
    assert not (tmp_path / "ran").exists()


def test_curves_reach_the_record_and_the_folds_mlflow_run(write, workspace, tmp_path):
    write(
        "logs.py",
        """
        import cdabench
        class Logs(cdabench.Model):
            name = "logs"
            def score(self, view, rng):
                import mlflow
                for step in range(1200):
                    view.log(step, loss=1 / (step + 1))
                view.log(0, auc=1.0, broken=float("nan"))
                mlflow.log_metric("own", 0.25, step=7)
                return view.links
        """,
    )
    log = run("logs.py").folds[0].log
    assert (len(log["loss"]), log["loss"][-1]) == (400, (1199, 1 / 1200))
    assert (log["own"], log["broken"]) == ([(7, 0.25)], [(0, None)])
    client = MlflowClient(local.address_of(workspace / "mlflow.db"))
    experiment = client.get_experiment_by_name("cdabench").experiment_id
    (child,) = client.search_runs([experiment], "params.fold = '1'")
    assert [child.data.metrics[name] for name in ("own", "model.auc", "auc")] == [0.25, 1, 0.5]
    assert len(client.get_metric_history(child.info.run_id, "loss")) == 400
    assert not {"mlflow.db", "mlruns"} & {path.name for path in tmp_path.iterdir()}


def test_debug_stops_at_a_breakpoint_and_a_worker_says_how(write, fit):
    write(
        "stops.py",
        """
        import cdabench
        class Stops(cdabench.Model):
            name = "stops"
            def score(self, view, rng):
                breakpoint()
                return view.links
        """,
    )
    assert "check MODEL --debug" in fit("stops.py").error
    words = [sys.executable, "-m", "cdabench", "check", "stops.py", "--debug"]
    assert "(Pdb) (60, 18)" in subprocess.check_output(words, input="view.shape\nc\n", text=True)


def test_a_model_keeps_its_name_when_its_input_is_used_on_another_dataset(near):
    for protocol in ("development", "temporal"):
        run("near.py", protocol, inputs={"kmers": "kmers.csv"})
    assert cdabench.leaderboard(official=False).model.tolist() == ["near", "near"]
