"""How much memory a fit needs, and how much there is."""

from contextlib import suppress
from pathlib import Path

import psutil

from cdabench.models.contract import Model, Size
from cdabench.protocols.fold import Fold

WORKER_BYTES = 300_000_000
BYTES_PER_PAIR = 40
"""The scores, and the copies that restoring, measuring and storing them make."""


def needed(model: Model, fold: Fold) -> int:
    """Estimate the peak memory of a worker that fits ``model`` on ``fold``."""
    rows: dict[int, list[int]] = {}
    for circrna, disease in fold.fitted.links.tolist():
        rows.setdefault(circrna, []).append(disease)
    groups = len(set(map(tuple, rows.values()))) + (len(rows) < fold.shape[0])
    size = Size(*fold.shape, links=len(fold.fitted.links), groups=groups)
    return WORKER_BYTES + max(
        int(model.memory(size)), BYTES_PER_PAIR * size.circrnas * size.diseases
    )


def installed(root: Path = Path("/")) -> int:
    """The machine's memory, or the limit of the container or batch job if that is lower."""
    limits = [psutil.virtual_memory().total]
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, own = line.split(":", 2)
            # Version 2 of cgroups names no controller. SLURM often uses version 1.
            file = "memory.limit_in_bytes" if controllers else "memory.max"
            for group in (Path(own), *Path(own).parents):
                with suppress(OSError, ValueError):
                    path = root / f"sys/fs/cgroup/{controllers}/{group}/{file}"
                    limits.append(int(path.read_text()))
    return min(limits)


def on_gpu() -> int:
    """The memory that is free on the GPU."""
    import torch

    return torch.cuda.mem_get_info()[0]
