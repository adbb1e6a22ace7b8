"""Seeding, the choice of device, and the training loop of every torch model."""

import copy
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from numpy.random import Generator
from torch import Tensor, nn

from cdabench import ModelError, TrainingView, auc


@contextmanager
def seeded(view: TrainingView, rng: Generator) -> Iterator[torch.device]:
    """Seed torch from ``rng`` for the length of the block, and yield the device to use."""
    if view.device == "cuda" and not torch.cuda.is_available():
        raise ModelError("--device cuda was given, but torch finds no CUDA device.")
    on_cuda = view.device != "cpu" and torch.cuda.is_available()
    with torch.random.fork_rng(devices=[torch.cuda.current_device()] if on_cuda else []):
        torch.manual_seed(int(rng.integers(2**63)))
        # Weight decay drives unused weights into the denormal range, where CPUs are very slow.
        torch.set_flush_denormal(True)
        if on_cuda:  # Otherwise its scattered sums are added in any order.
            torch.use_deterministic_algorithms(True, warn_only=True)
        try:
            yield torch.device("cuda" if on_cuda else "cpu")
        finally:
            torch.set_flush_denormal(False)


def adam(parameters: Iterable[Tensor], rate: float, weight_decay: float = 0.0) -> torch.optim.Adam:
    """Adam in its fused form, with weight decay added to the gradient."""
    return torch.optim.Adam(parameters, lr=rate, weight_decay=weight_decay, fused=True)


Step = tuple[torch.optim.Optimizer, Tensor]
"""An optimiser, and the loss that it should take one step on."""


@dataclass(frozen=True)
class Selection:
    """Keep the epoch with the best validation AUC; ``score`` scores the validation pairs."""

    view: TrainingView
    score: Callable[[], Tensor]
    every: int = 1
    patience: float = math.inf


def train(
    network: nn.Module,
    steps: Callable[[int], Iterable[Step]],
    epochs: int,
    selection: Selection | None = None,
) -> None:
    """Take the ``steps`` of each epoch, and leave ``network`` in evaluation mode.

    ``steps`` is usually a generator, which resumes once its last step has been taken. The last
    epoch is kept if there is no ``selection``, or if the view has no validation pairs.
    """
    if selection and not len(selection.view.validation_labels):
        selection = None
    best_auc, best_state, stale = -math.inf, None, 0
    for epoch in range(epochs):
        network.train()
        for optimiser, loss in steps(epoch):
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
        if selection and ((epoch + 1) % selection.every == 0 or epoch + 1 == epochs):
            network.eval()
            with torch.no_grad():
                value = auc(selection.view.validation_labels, selection.score().cpu().numpy())
            stale += 1
            if value > best_auc:
                best_auc, best_state, stale = value, copy.deepcopy(network.state_dict()), 0
            if stale >= selection.patience:
                break
    if best_state is not None:
        network.load_state_dict(best_state)
    network.eval()
