"""Classifiers of circRNA-disease pairs: their layers, their training, and scoring all pairs."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from cdabench import Floats, Pairs
from cdabench_plugins.shared.adam import Adam
from cdabench_plugins.shared.dense import Linear
from cdabench_plugins.shared.training import Step

type Initialiser = Callable[[Tensor], Tensor]
BLOCK_PAIRS = 2048


def linear(inputs: int, outputs: int, initialise: Initialiser, *, bias: bool = True) -> nn.Linear:
    """A dense layer whose weights come from ``initialise`` and whose bias starts at 0."""
    layer = Linear(inputs, outputs, bias=bias)
    initialise(layer.weight)
    if bias:
        nn.init.zeros_(layer.bias)
    return layer


def dense_layers(
    widths: Sequence[int], initialise: Initialiser, *after: nn.Module
) -> nn.Sequential:
    """Dense layers from each width to the next, each followed by the modules ``after``."""
    layers = (linear(inputs, outputs, initialise) for inputs, outputs in pairwise(widths))
    return nn.Sequential(*(module for layer in layers for module in (layer, *after)))


def adam_with_penalty(
    network: nn.Module, rate: float, penalised: Sequence[Tensor], weight_decay: float
) -> Adam:
    """Adam that adds ``weight_decay / 2`` times the squares of ``penalised`` to the loss."""
    chosen = set(penalised)
    optimiser = Adam(
        (parameter for parameter in network.parameters() if parameter not in chosen), rate
    )
    optimiser.add_group(penalised, rate, weight_decay)
    return optimiser


def classifier_steps(
    classifier: nn.Module,
    optimiser: Adam,
    positives: Pairs,
    negatives: Pairs,
    rng: Generator,
    batch: int | None = None,
) -> Iterator[Step]:
    """One epoch of binary cross-entropy, in shuffled batches or else in a single step.

    ``classifier(rows, columns)`` gives one logit per pair.
    """
    device = next(classifier.parameters()).device
    pairs = np.concatenate([positives, negatives])
    order = rng.permutation(len(pairs))
    rows, columns = torch.tensor(pairs[order].T.copy(), dtype=torch.int64, device=device)
    labels = torch.tensor(order < len(positives), dtype=torch.get_default_dtype(), device=device)
    size = batch or max(len(pairs), 1)
    for start in range(0, len(pairs), size):
        part = slice(start, start + size)
        logits = classifier(rows[part], columns[part])
        yield optimiser, functional.binary_cross_entropy_with_logits(logits, labels[part])


@torch.no_grad()
def score_all_pairs(
    join: Callable[[Tensor, Tensor], Tensor], circrnas: Tensor, diseases: Tensor
) -> Floats:
    """Return ``join`` of every row of ``circrnas`` with every row of ``diseases``.

    ``join`` must broadcast its arguments and reduce their last axis. It gets a few circRNAs at a
    time, so that the features of all pairs never exist at once.
    """
    scores = circrnas.new_empty(len(circrnas), len(diseases))
    height = max(BLOCK_PAIRS // len(diseases), 1)
    for start in range(0, len(circrnas), height):
        scores[start : start + height] = join(circrnas[start : start + height, None], diseases)
    matrix: Floats = scores.cpu().numpy()
    return matrix


class Concatenation(nn.Module):
    """A network on two vectors side by side: the dense layer ``first``, then ``rest``.

    ``first`` is the sum of a circRNA's part and a disease's part, so it runs once for each node
    and not once for each pair. ``rest`` ends in one unit.
    """

    def __init__(self, first: nn.Linear, *rest: nn.Module) -> None:
        super().__init__()
        self.first = first
        self.rest = nn.Sequential(*rest)

    def forward(self, circrnas: Tensor, diseases: Tensor) -> Tensor:
        """Score each row of ``circrnas`` with the same row of ``diseases``."""
        logits: Tensor = self.rest(self.first(torch.cat([circrnas, diseases], 1)))
        return logits.squeeze(-1)

    def chosen(self, circrnas: Tensor, diseases: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
        """Score ``circrnas[rows]`` with ``diseases[columns]``."""
        if 2 * len(rows) < len(circrnas) + len(diseases):
            return self.forward(circrnas.index_select(0, rows), diseases.index_select(0, columns))
        left, right = self._parts(circrnas, diseases)
        return self._join(left.index_select(0, rows), right.index_select(0, columns))

    def all_pairs(self, circrnas: Tensor, diseases: Tensor) -> Floats:
        """Score every row of ``circrnas`` with every row of ``diseases``."""
        return score_all_pairs(self._join, *self._parts(circrnas, diseases))

    def _parts(self, circrnas: Tensor, diseases: Tensor) -> tuple[Tensor, Tensor]:
        left, right = self.first.weight.tensor_split([circrnas.shape[1]], dim=1)
        return circrnas @ left.T, functional.linear(diseases, right, self.first.bias)

    def _join(self, left: Tensor, right: Tensor) -> Tensor:
        logits: Tensor = self.rest(left + right)
        return logits.squeeze(-1)


class FrozenPairs(nn.Module):
    """A classifier of pairs of fixed vectors, which it looks up by row and column."""

    def __init__(self, circrnas: Tensor, diseases: Tensor, network: Concatenation) -> None:
        super().__init__()
        self.vectors = circrnas.detach(), diseases.detach()
        self.network = network.to(circrnas.device)

    def forward(self, rows: Tensor, columns: Tensor) -> Tensor:
        return self.network.chosen(*self.vectors, rows, columns)

    def all_pairs(self) -> Floats:
        """Score every pair."""
        return self.network.all_pairs(*self.vectors)
