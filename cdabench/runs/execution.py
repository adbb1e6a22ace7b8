"""Where and how fits run, and how much memory there is for them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from cdabench.errors import InputError
from cdabench.models.contract import Model, Size
from cdabench.protocols.fold import Fold
from cdabench.runs.pools import ClusterPool, LocalPool, Pool

WORKER_BYTES = 300_000_000
BYTES_PER_PAIR = 40
"""The scores, and the copies that restoring, measuring and storing them make."""
DEVICES = ("auto", "cpu", "cuda")


@dataclass(frozen=True)
class Execution:
    """Where folds run, and for how long.

    Attributes:
        jobs: folds at a time on this machine; by default one per core, as far as memory allows,
            and one on a GPU.
        device: where torch models compute. Except on a cluster, ``auto`` is resolved at once.
        timeout: the seconds after which a fold fails.
        scheduler: the address of a Dask scheduler, to run on its workers instead.
        rerun: train even if the same work has been done before.
        reuse: reuse the runs of a user's model without refitting a fold to check them.
    """

    jobs: int | None = None
    device: str = "cpu"
    timeout: float | None = None
    scheduler: str | None = None
    rerun: bool = False
    reuse: bool = False

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"--jobs must be at least 1, not {self.jobs}.")
        if self.timeout is not None and not self.timeout > 0:
            raise InputError(f"--timeout must be above 0 seconds, not {self.timeout}.")
        if self.device not in DEVICES:
            raise InputError(f"--device must be one of {', '.join(DEVICES)}, not {self.device!r}.")
        if self.rerun and self.reuse:
            raise InputError("--reuse cannot be combined with --rerun.")
        if self.scheduler and self.jobs:
            raise InputError("--jobs has no effect with --scheduler; start more workers instead.")
        if self.device != "cpu" and not self.scheduler:
            import torch

            if self.device == "cuda" and not torch.cuda.is_available():
                raise InputError("--device cuda was given, but torch finds no CUDA device.")
            object.__setattr__(self, "device", "cuda" if torch.cuda.is_available() else "cpu")

    def pool(self, needs: Sequence[int]) -> Pool:
        """Open a pool for tasks that need these many bytes each."""
        if self.scheduler:
            return ClusterPool(self.scheduler, self.device)
        from joblib import cpu_count  # It heeds the limits of a container or batch job.

        room = available_memory()
        largest = max((need for need in needs if need <= room), default=room)
        slots = self.jobs or cpu_count()
        if self.device == "cuda":
            import torch

            free_on_gpu = torch.cuda.mem_get_info()[0]
            slots = min(self.jobs or 1, max(free_on_gpu // largest, 1))
        return LocalPool(min(slots, len(needs), room // largest), room)


def needed_memory(model: Model, fold: Fold) -> int:
    """Estimate the peak memory, in bytes, of a worker that fits ``model`` on ``fold``."""
    rows: dict[int, list[int]] = {}
    for circrna, disease in fold.fitted.links.tolist():
        rows.setdefault(circrna, []).append(disease)
    groups = len(set(map(tuple, rows.values())))
    if len(rows) < fold.shape[0]:
        groups += 1  # The circRNAs without a link.
    size = Size(*fold.shape, links=len(fold.fitted.links), groups=groups)
    for_scores = BYTES_PER_PAIR * size.circrnas * size.diseases
    return WORKER_BYTES + max(int(model.memory(size)), for_scores)


def available_memory(root: Path = Path("/")) -> int:
    """Return the machine's memory, or the limit of the container or batch job if that is lower."""
    limits = [psutil.virtual_memory().total]
    for group in _control_groups(root):
        for name in ("memory.max", "memory.limit_in_bytes"):
            with suppress(OSError, ValueError):
                limits.append(int((group / name).read_text()))
    return min(limits)


def _control_groups(root: Path) -> Iterator[Path]:
    """Yield the folders in which Linux keeps this process's limits, for cgroups 1 and 2."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, own = line.split(":", 2)
            for group in (Path(own), *Path(own).parents):
                yield root / f"sys/fs/cgroup/{controllers}/{group}"
