"""The CPU time and memory of `predict` with circrank, from the start of Python to its end.

    python benchmarks/predict.py matrix [--against CHECKOUT]    all pairs of 23,000 x 500
    python benchmarks/predict.py list                           50,000 candidates for one disease

CHECKOUT is a folder with another commit of cdabench, which is timed in the same run.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from timing import environment  # isort: skip

import numpy as np
import psutil

from cdabench.importing.names.tables import load_tables

MATRIX = """
import cdabench
dataset = cdabench.testing.synthetic_dataset(23_000, 500, 33_000)
cdabench.predict("circrank", dataset, databases=[])
"""


def cost(*arguments, checkout=None):
    """Return the CPU seconds of a command and its workers, and the peak of their joint memory."""
    env = environment(checkout)
    quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
    main = psutil.Popen([sys.executable, "-P", *arguments], env=env, **quiet)
    seconds, peak = {}, 0
    # Workers are killed and not waited for, so their time has to be read while they live.
    while main.poll() is None:
        with suppress(psutil.Error):
            processes = [main, *main.children(recursive=True)]
            seconds |= {each.pid: sum(each.cpu_times()[:2]) for each in processes}
            peak = max(peak, sum(each.memory_full_info().pss for each in processes))
        time.sleep(0.05)
    if main.returncode:
        sys.exit(f"This failed: {arguments}")
    return sum(seconds.values()), peak / 1e9


def matrix(against):
    seconds, peak = cost("-c", MATRIX)
    print(f"This commit: {seconds:.1f} s, {peak:.2f} GB")
    if against:
        other, peak = cost("-c", MATRIX, checkout=against)
        print(f"{against}: {other:.1f} s, {peak:.2f} GB, ratio {seconds / other:.2f}")


def candidates():
    """Half are circBase ids, and half the positions of junctions that no table knows."""
    rng, positions = np.random.default_rng(0), load_tables()[0].positions
    names = rng.choice(
        [each for each in positions if each.startswith("hsa")], 50_000, False
    ).tolist()
    for at in range(0, len(names), 2):
        chromosome, span, _ = positions[names[at]].split(":")
        start, end = map(int, span.split("-"))
        names[at] = f"{chromosome}:{start}|{end + 7}"
    with tempfile.TemporaryDirectory() as folder:
        lines = (f"{name},{rng.normal():.3f},{rng.random():.3g}\n" for name in names)
        (file := Path(folder, "list.csv")).write_text("circRNA,log2FC,padj\n" + "".join(lines))
        command = ["-m", "cdabench", "predict", "--model", "circrank"]
        command += ["--dataset", "circr2disease-v2", "--disease", "gastric cancer"]
        cost(*command)  # Fills the cache.
        for label, options in {
            "The top 25": [],
            "Without other databases": ["--no-confirm"],
            "All rows, as CSV": ["--top", "50000", "--per-gene", "0", "--format", "csv"],
        }.items():
            seconds, peak = cost(*command, "--candidates", file, "--genome", "hg19", *options)
            print(f"{label}: {seconds:.1f} s, {peak:.2f} GB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["matrix", "list"])
    parser.add_argument("--against", type=Path, metavar="CHECKOUT")
    given = parser.parse_args()
    matrix(given.against) if given.what == "matrix" else candidates()
