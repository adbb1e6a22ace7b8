"""Time the harness against yardsticks, as ratios of CPU time from one run.

python benchmarks/harness.py
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import cpu_seconds  # isort: skip

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

import cdabench
from calibration import record_of
from cdabench import split
from cdabench.metrics.evaluation import evaluate_fold
from cdabench.records.store import write_record


def command_seconds(*arguments):
    """Return the least CPU time of five runs of ``python ARGUMENTS``."""

    def once():
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    return min(once() for _ in range(5))


def report(what, ours, yardstick, theirs):
    print(f"{what}: {ours:.3f} s; {yardstick}: {theirs:.3f} s; ratio {theirs / ours:.1f}")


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


def board_seconds(setting, tables, models):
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
        return command_seconds("-m", "cdabench", "leaderboard", "--workspace", workspace)


def main():
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"

    def importing(name):
        return command_seconds("-c", f"import {name}")

    metrics()
    report(
        "cdabench --help",
        command_seconds("-m", "cdabench", "--help"),
        "import numpy",
        importing("numpy"),
    )
    setting = split("circr2disease-v2", "by-study")
    report(
        "Board of 30 models, with tests",
        board_seconds(setting, 1, 30),
        "import torch",
        importing("torch"),
    )
    report(
        "Board of 2,000 records",
        board_seconds(setting, 80, 25),
        "import mlflow",
        importing("mlflow"),
    )


if __name__ == "__main__":
    main()
