"""Bi-SGTAR's two gated autoencoders, computed once for each distinct row."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import elu

from cdabench_plugins.shared.convolution import uniform
from cdabench_plugins.shared.full_batch import fit_and_score
from cdabench_plugins.shared.gradients import with_gradient
from cdabench_plugins.shared.lumping import distinct_rows
from cdabench_plugins.shared.sparse import Groups, Sparse, constant
from cdabench_plugins.shared.training import seeded

if TYPE_CHECKING:
    from numpy.random import Generator

    from cdabench import Floats, TrainingView
    from cdabench_plugins.bi_sgtar import BiSgtar


class Pass(NamedTuple):
    """A branch's results for each distinct row. The last two are the sigmoids of ``logits``."""

    gates: Tensor
    logits: Tensor
    rebuilt: Tensor
    confidence: Tensor


class Branch(nn.Module):
    """The autoencoder of the rows of ``links``, whose loss has weight ``share`` in the whole."""

    def __init__(self, links: Floats, share: float, model: BiSgtar, device: torch.device) -> None:
        super().__init__()
        width = links.shape[1]
        self.gate = uniform(width**-0.5, width, width)
        self.gate_bias = uniform(width**-0.5, width)
        self.encoder = uniform(width**-0.5, width, model.hidden)
        self.heads = uniform(model.hidden**-0.5, model.hidden, 2 * width)

        first, group = distinct_rows(links)
        rows = links[first]
        peaks = (1 - 2 * model.smoothing) * rows
        self.groups = Groups(group, device)
        self.targets = constant(rows, device)
        self.inputs = constant(peaks + model.smoothing, device)
        # The smoothed input is sparse but for a floor, which is the same in every row.
        self.peaks_and_floor = Sparse.of(
            np.vstack([peaks, np.full(width, model.smoothing)]), device
        )
        weights = self.groups.counts * ((1 - model.gamma) * share / links.size)
        self.share = share
        self.fit_weights = model.beta * weights
        self.gate_weights = ((1 - model.beta) * weights).expand(rows.shape).contiguous()

    def forward(self) -> Pass:
        peaks, floor = (self.peaks_and_floor @ self.gate).split([len(self.inputs), 1])
        gates = (peaks + (floor + self.gate_bias)).sigmoid_()
        logits = elu((gates * self.inputs) @ self.encoder) @ self.heads
        return Pass(gates, logits, *logits.detach().sigmoid().chunk(2, dim=1))

    def loss(self, outputs: Pass, on_blend: Tensor) -> Tensor:
        """Stand in for the branch's loss and, given its gradient, that of the blended scores."""
        gates, logits, rebuilt, confidence = outputs
        gradient = torch.empty_like(logits)
        on_rebuilt, on_confidence = gradient.chunk(2, dim=1)
        on_links = rebuilt * self.targets
        # The squared error between these two pulls on both.
        pull = (confidence - on_links).mul_(2 * self.fit_weights)
        torch.sub(rebuilt, self.targets, out=on_rebuilt).mul_(self.fit_weights)
        on_rebuilt.addcmul_(on_links.addcmul_(on_links, rebuilt, value=-1), pull, value=-1)
        pull.add_(self.groups.total(on_blend), alpha=self.share).mul_(confidence)
        torch.addcmul(pull, pull, confidence, value=-1, out=on_confidence)
        return with_gradient(logits, gradient) + with_gradient(gates, self.gate_weights)


class Network(nn.Module):
    """A branch for the circRNAs and one for the diseases."""

    def __init__(self, model: BiSgtar, view: TrainingView, device: torch.device) -> None:
        super().__init__()
        self.gamma = model.gamma
        self.links = constant(view.links, device)
        self.circrnas = Branch(view.links, model.alpha, model, device)
        self.diseases = Branch(view.links.T, 1 - model.alpha, model, device)

    def forward(self) -> Tensor:
        return self._blend(self.circrnas(), self.diseases())

    def loss(self) -> Tensor:
        """Stand in for the whole loss."""
        circrnas, diseases = self.circrnas(), self.diseases()
        scores = self._blend(circrnas, diseases)
        variance = scores.addcmul(scores, scores, value=-1).clamp_(min=1e-12)  # As in torch's BCE.
        on_blend = scores.sub_(self.links).div_(variance).mul_(self.gamma / scores.numel())
        return self.circrnas.loss(circrnas, on_blend) + self.diseases.loss(diseases, on_blend.T)

    def _blend(self, circrnas: Pass, diseases: Pass) -> Tensor:
        rows = self.circrnas.groups.spread(self.circrnas.share * circrnas.confidence)
        return rows.add_(
            self.diseases.groups.spread(diseases.confidence).T, alpha=self.diseases.share
        )


def fit(model: BiSgtar, view: TrainingView, rng: Generator) -> Floats:
    """Train the network and score every pair."""
    with seeded(view, rng) as device:
        network = Network(model, view, device).to(device)
        return fit_and_score(
            network, network.loss, model.epochs, model.learning_rate, model.weight_decay
        )
