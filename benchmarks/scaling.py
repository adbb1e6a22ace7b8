"""Memory on a large dataset, and the gain from a second core.

python benchmarks/scaling.py memory|cores
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cdabench

SUITE = """
models = ["mhda", "bi-sgtar", "dmccda-like", "icircda-mf"]
datasets = "circr2disease"
repeats = 2
"""
SPIN = [sys.executable, "-c", "sum(n * n for n in range(10**8))"]


def memory():
    """Run 5fold at ten times our largest dataset. MHDA's memory does not grow with its epochs."""
    dataset = cdabench.testing.synthetic_dataset(30_000, 1000, 40_000)
    mhda = cdabench.get_model("mhda", epochs=1, attention_dropout=0)
    for model in ("gip-rls", "label-propagation", "katzhcda", mhda):
        with tempfile.TemporaryDirectory() as workspace:
            options = {"controls": False, "jobs": 1, "workspace": workspace}
            (record,) = cdabench.run_records(model, dataset, **options)
        peak = max(fold.peak_mb for fold in record.folds)
        print(f"{record.label}: {peak:.0f} MB a worker, {record.cost('cpu_seconds'):.1f} s a fit")


def wall_seconds(*commands):
    start = time.perf_counter()
    processes = [subprocess.Popen(each, stdout=subprocess.DEVNULL) for each in commands]
    if any(each.wait() for each in processes):
        sys.exit("A command failed.")
    return time.perf_counter() - start


def cores():
    """Compare a suite on one and two cores, beside what two independent processes gain."""
    print(f"Two independent processes: {2 * wall_seconds(SPIN) / wall_seconds(SPIN, SPIN):.2f}x")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "suite.toml").write_text(SUITE)
        command = [sys.executable, "-m", "cdabench", "suite", f"{folder}/suite.toml"]

        def suite(jobs, workspace, *prefix):
            options = ["--jobs", jobs, "--workspace", f"{folder}/{workspace}"]
            return wall_seconds([*prefix, *command, *options])

        times = {
            "one core": suite("1", "a", "taskset", "--cpu-list", "0"),
            "two cores": suite("2", "c"),
            "the finished suite again": suite("2", "c"),
        }
    for name, seconds in times.items():
        print(f"{name}: {seconds:.1f} s, {seconds / times['two cores']:.2f} times two cores")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["memory", "cores"])
    {"memory": memory, "cores": cores}[parser.parse_args().what]()
