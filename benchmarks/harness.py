"""Time the harness against yardsticks, as ratios of CPU time from one run.

python benchmarks/harness.py [CHECKOUT]

With CHECKOUT, a folder with another commit, `evaluate` of a large fold is timed against it.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import cpu_seconds, environment, least_cost, python_cost  # isort: skip

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

import cdabench
from calibration import record_of
from cdabench import split
from cdabench.metrics.evaluation import evaluate_fold
from cdabench.records.record_files import write_record
from commands import COMMAND, add_scores, write_links


def report(what, ours, yardstick, theirs):
    print(f"{what}: {ours:.3f} s; {yardstick}: {theirs:.3f} s; ratio {ours / theirs:.2f}")


def metrics():
    dataset = cdabench.testing.synthetic_dataset(5000, 300, 6500)
    fold = cdabench.split(dataset, "5fold").folds[0]
    scores = np.random.default_rng(0).normal(size=dataset.shape)
    values = np.concatenate([scores[tuple(fold.test.links.T)], scores[fold.candidates()]])
    labels = np.arange(len(values)) < len(fold.test.links)
    ours = cpu_seconds(lambda: evaluate_fold(scores, fold), 5)
    theirs = cpu_seconds(
        lambda: [f(labels, values) for f in (roc_auc_score, average_precision_score)], 3
    )
    report("All metrics, 5,000 x 300", ours, "scikit-learn's AUC and AP", theirs)


def board_cost(setting, tables, models):
    """Time the terminal board on copies of one record, under other names and splits."""
    record = record_of("null-random", setting)
    with tempfile.TemporaryDirectory() as workspace:
        for table, model in np.ndindex(tables, models):
            parts = {
                "id": f"{table}-{model}",
                "model": record.model.model_copy(update={"name": f"m{model}", "control": False}),
                "split": record.split.model_copy(update={"fingerprint": str(table)}),
            }
            write_record(record.model_copy(update=parts), Path(workspace, "records"))
        return least_cost(*COMMAND, "leaderboard", "--workspace", workspace)


def seconds_to_result(*arguments):
    """Return the wall time until a command starts to print its result, in a new workspace."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        command = [sys.executable, *arguments]
        with subprocess.Popen(command, cwd=folder, env=environment(), **pipes) as process:
            process.stdout.readline()
            seconds = time.perf_counter() - start
            process.stdout.read()
    return seconds


def quick_run(mlflow):
    run = (*COMMAND, "run", "--model", "gip-rls", "--dataset", "circr2disease")
    with tempfile.TemporaryDirectory() as folder:
        costs = {
            "A quick run": least_cost(*run),
            "The same, reused": least_cost(*run, folder=folder),
        }
    for what, cost in costs.items():
        report(what, cost.cpu, "import mlflow", mlflow.cpu)
        report(f"{what}, in wall time", cost.wall, "import mlflow", mlflow.wall)
    printed = min(seconds_to_result(*run) for _ in range(5))
    report("A quick run, in wall time until its result", printed, "import mlflow", mlflow.wall)


def evaluate_cost(checkout):
    with tempfile.TemporaryDirectory() as folder:
        write_links(Path(folder, "links.csv"), 23_000, 500, 30_000)
        where = {"folder": folder, "checkout": checkout}
        split = ("--dataset", "links.csv", "--protocol", "temporal", "--output", "folds")
        python_cost(*COMMAND, "splits", *split, **where)
        add_scores(Path(folder, "folds"))
        return python_cost(*COMMAND, "evaluate", "folds", "--name", "mine", **where)


def main(checkout=None):
    numpy = least_cost("-c", "import numpy")
    torch = least_cost("-c", "import torch")
    mlflow = least_cost("-c", "import mlflow")
    quick_run(mlflow)
    metrics()
    report("cdabench --help", least_cost(*COMMAND, "--help").cpu, "import numpy", numpy.cpu)
    setting = split("circr2disease-v2", "by-study")
    report("Board of 30 models", board_cost(setting, 1, 30).cpu, "import torch", torch.cpu)
    report("Board of 2,000 records", board_cost(setting, 80, 25).cpu, "import mlflow", mlflow.cpu)
    if checkout:
        ours = evaluate_cost(None)
        theirs = evaluate_cost(checkout)
        report("evaluate, 23,000 x 500", ours.cpu, checkout, theirs.cpu)
        print(f"Its memory: {ours.peak:.2f} GB against {theirs.peak:.2f} GB")


if __name__ == "__main__":
    main(*sys.argv[1:])
