"""Where and how fits run."""

from collections.abc import Sequence
from dataclasses import dataclass

from loky import cpu_count

from cdabench.errors import InputError
from cdabench.workers import memory
from cdabench.workers.cluster import ClusterPool
from cdabench.workers.pools import LocalPool, Pool

DEVICES = ("auto", "cpu", "cuda")


@dataclass(frozen=True)
class Execution:
    """Where folds run, and for how long.

    Attributes:
        jobs: folds at a time on this machine; by default one per core, as far as memory allows,
            and one on a GPU.
        device: where torch models compute. Except on a cluster, ``auto`` is settled at once.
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
        room, slots = memory.installed(), self.jobs or cpu_count()
        largest = max((need for need in needs if need <= room), default=room)
        if self.device == "cuda":
            slots = min(self.jobs or 1, max(memory.on_gpu() // largest, 1))
        return LocalPool(min(slots, len(needs), room // largest))
