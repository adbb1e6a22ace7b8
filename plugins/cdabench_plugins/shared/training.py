"""Seeding, the choice of device, and the training loop of every torch model."""

import copy
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

import torch
from numpy.random import Generator
from torch import Tensor, nn

from cdabench import ModelError, TrainingView, auc
from cdabench_plugins.shared.adam import Adam
from cdabench_plugins.shared.allocator import reused_memory


@contextmanager
def seeded(view: TrainingView, rng: Generator) -> Iterator[torch.device]:
    """Seed torch from ``rng`` for the length of the block, and yield the device to use."""
    if view.device == "cuda" and not torch.cuda.is_available():
        raise ModelError("--device cuda was given, but torch finds no CUDA device.")
    on_cuda = view.device != "cpu" and torch.cuda.is_available()
    with (
        torch.random.fork_rng(devices=[torch.cuda.current_device()] if on_cuda else []),
        reused_memory(),
    ):
        torch.manual_seed(int(rng.integers(2**63)))
        # Weight decay drives unused weights into the denormal range, where CPUs are very slow.
        torch.set_flush_denormal(True)
        if on_cuda:  # Otherwise its scattered sums are added in any order.
            torch.use_deterministic_algorithms(True, warn_only=True)
        try:
            yield torch.device("cuda" if on_cuda else "cpu")
        finally:
            torch.set_flush_denormal(False)


Step = tuple[Adam, Tensor]
"""An optimiser, and the loss that it should take one step on."""


@dataclass(frozen=True)
class Watch:
    """Log the curves ``loss`` and, where ``score`` scores the validation pairs, ``validation_auc``.

    The loss is the mean over an epoch's steps, less any weight decay. Ten epochs are validated.
    """

    view: TrainingView
    score: Callable[[], Tensor] | None = None
    prefix: str = ""

    @classmethod
    def of_pairs(cls, view: TrainingView, classifier: nn.Module) -> Self:
        """Watch a ``classifier(rows, columns)``."""
        pairs = torch.tensor(view.validation_pairs, device=next(classifier.parameters()).device)
        return cls(view, lambda: classifier(*pairs.T))

    @classmethod
    def of_matrix(cls, view: TrainingView, network: nn.Module) -> Self:
        """Watch a network that scores all pairs at once."""
        pairs = tuple(torch.tensor(view.validation_pairs).T)
        return cls(view, lambda: network().cpu()[pairs])

    def validate(self, epoch: int) -> float:
        """Log and return the validation AUC, or minus infinity if there is none."""
        if self.score is None or not len(self.view.validation_labels):
            return -math.inf
        with torch.no_grad():
            value = auc(self.view.validation_labels, self.score().cpu().numpy())
        self.view.log(epoch + 1, validation_auc=value)
        return value


@dataclass(frozen=True)
class Selection:
    """Keep the epoch with the best validation AUC.

    Attributes:
        every: the number of epochs between two validations.
        patience: training stops after this many validations without a better AUC.
    """

    every: int = 1
    patience: float = math.inf


def is_due(epoch: int, epochs: int, every: int | None = None) -> bool:
    """Whether an epoch, counted from 0, is validated."""
    return (epoch + 1) % (every or math.ceil(epochs / 10)) == 0 or epoch + 1 == epochs


def train(
    network: nn.Module,
    steps: Callable[[int], Iterable[Step]],
    epochs: int,
    watch: Watch,
    selection: Selection | None = None,
) -> int:
    """Take the ``steps`` of each epoch, and leave ``network`` in evaluation mode.

    ``steps`` is usually a generator, which resumes once its last step has been taken. The last
    epoch is kept if there is no ``selection``, or if the view has no validation pairs. Returns
    the number of the kept epoch, counted from 1.
    """
    is_refit = selection and watch.view.for_selection() is not watch.view
    curve = watch.prefix + ("refit_loss" if is_refit else "loss")
    if not len(watch.view.validation_labels):
        selection = None
    best_auc = -math.inf
    best_state = None
    kept = epochs
    without_gain = 0
    for epoch in range(epochs):
        network.train()
        losses = [_take_step(optimiser, loss) for optimiser, loss in steps(epoch)]
        if losses:
            watch.view.log(epoch + 1, **{curve: torch.stack(losses).mean()})
        if not is_due(epoch, epochs, selection.every if selection else None):
            continue
        network.eval()
        value = watch.validate(epoch)
        if selection is None:
            continue
        without_gain += 1
        if value > best_auc:
            best_auc = value
            best_state = copy.deepcopy(network.state_dict())
            kept = epoch + 1
            without_gain = 0
        if without_gain >= selection.patience:
            break
    if best_state is not None:
        network.load_state_dict(best_state)
    network.eval()
    return kept


def _take_step(optimiser: Adam, loss: Tensor) -> Tensor:
    """Take one step on ``loss``, and return its value."""
    optimiser.zero_grad()
    torch.autograd.backward(loss)
    optimiser.step()
    return loss.detach()


def with_chosen_epochs[T](
    view: TrainingView, epochs: int, fit: Callable[[TrainingView, int], tuple[T, int]]
) -> T:
    """Choose the epoch on the validation pairs and, where those may be fitted, train anew to it.

    ``fit(view, epochs)`` returns a network, and the epoch that :func:`train` kept.
    """
    if (held_back := view.for_selection()) is not view:
        _, epochs = fit(held_back, epochs)
    return fit(view, epochs)[0]


def keep_embeddings(view: TrainingView, circrnas: Tensor, diseases: Tensor) -> None:
    """Keep a vector for each circRNA, given for each of them or for each group, and disease."""
    circrnas = circrnas.detach().cpu()
    if len(circrnas) != view.shape[0]:
        circrnas = circrnas[torch.tensor(view.circrnas.group)]
    view.keep("circrnas", circrnas, ("circrna", None))
    view.keep("diseases", diseases, ("disease", None))
