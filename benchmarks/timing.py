"""CPU timing on one thread. Import this before NumPy or torch."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"


def cpu_seconds(work, repeats=1):
    """Return the least CPU time that ``work()`` takes in ``repeats`` calls."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


class Cost(NamedTuple):
    """CPU seconds with the workers', wall seconds, and the gigabytes of the largest process."""

    cpu: float
    wall: float
    peak: float


def environment(checkout=None):
    """Return the variables with which Python runs the cdabench of a checkout, by default this."""
    root = Path(checkout or Path(__file__).parents[1]).resolve()
    folders = (root / each for each in ("", "plugins", "datasets", "leaderboards"))
    env = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    own = {"CDABENCH_WORKSPACE": "runs", "MLFLOW_DISABLE_TELEMETRY": "true"}
    return env | own | {"PYTHONPATH": os.pathsep.join(map(str, folders))}


def python_cost(*arguments, folder=None, checkout=None):
    """Run `python ARGUMENTS` in `folder`, by default an empty one, with the workspace `runs`."""
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            cwd=folder or empty,
            env=environment(checkout),
            stdout=output,
            stderr=output,
        )
        _, status, used = os.wait4(process.pid, 0)
        if status:
            output.seek(0)
            sys.exit(f"This failed: {arguments}\n{output.read()[-2000:].decode(errors='replace')}")
        return Cost(
            used.ru_utime + used.ru_stime, time.perf_counter() - start, used.ru_maxrss / 1e6
        )


def least_cost(*arguments, repeats=5, **where):
    """Return the least of each cost in several runs."""
    return Cost(
        *map(min, zip(*(python_cost(*arguments, **where) for _ in range(repeats)), strict=True))
    )
