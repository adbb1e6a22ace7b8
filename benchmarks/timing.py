"""CPU timing on one thread. Import this before NumPy or torch."""

import os
import time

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
