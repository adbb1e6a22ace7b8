"""Bi-SGTAR's two gated autoencoders, computed once for each distinct row."""

from __future__ import annotations

from typing import TYPE_CHECKING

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


class Branch(nn.Module):
    """The autoencoder of the rows of ``links``, whose loss has weight ``share`` in the whole."""

    def __init__(self, links: Floats, share: float, model: BiSgtar, device: torch.device) -> None:
        super().__init__()
        width = links.shape[1]
        self.gate = uniform(width**-0.5, width, width)
        self.gate_bias = uniform(width**-0.5, width)
        self.encoder = uniform(width**-0.5, width, model.hidden)
        self.decoder = uniform(model.hidden**-0.5, model.hidden, width)
        self.confidence = uniform(model.hidden**-0.5, model.hidden, width)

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
        self.fit_weights = model.beta * weights
        self.gate_weights = ((1 - model.beta) * weights).expand(rows.shape).contiguous()

    def encode(self) -> tuple[Tensor, Tensor]:
        """Return the gates and the code of each distinct row."""
        peaks, floor = (self.peaks_and_floor @ self.gate).split([len(self.inputs), 1])
        gates = (peaks + (floor + self.gate_bias)).sigmoid_()
        return gates, elu((gates * self.inputs) @ self.encoder)

    def scores(self, code: Tensor) -> Tensor:
        """Return the confidence of each distinct row."""
        return (code @ self.confidence).sigmoid_()

    def forward(self) -> tuple[Tensor, Tensor]:
        """Return the confidence of each distinct row, and a stand-in for the branch's loss."""
        gates, code = self.encode()
        scores, logits = self.scores(code), code @ self.decoder
        with torch.no_grad():
            rebuilt = logits.sigmoid()
            on_links = rebuilt * self.targets
            on_scores = (scores - on_links).mul_(2 * self.fit_weights)
            on_logits = (rebuilt - self.targets).mul_(self.fit_weights)
            on_logits.addcmul_(on_links.mul_(rebuilt.sub_(1)), on_scores)
        loss = with_gradient(scores, on_scores) + with_gradient(logits, on_logits)
        return scores, loss + with_gradient(gates, self.gate_weights)


class Network(nn.Module):
    """A branch for the circRNAs and one for the diseases."""

    def __init__(self, model: BiSgtar, view: TrainingView, device: torch.device) -> None:
        super().__init__()
        self.model = model
        self.links = constant(view.links, device)
        self.circrnas = Branch(view.links, model.alpha, model, device)
        self.diseases = Branch(view.links.T, 1 - model.alpha, model, device)

    def blend(self, circrnas: Tensor, diseases: Tensor) -> Tensor:
        """Mix the branches' confidences into one score for each pair."""
        rows = self.circrnas.groups.spread(self.model.alpha * circrnas)
        return rows.add(self.diseases.groups.spread(diseases).T, alpha=1 - self.model.alpha)

    def loss(self) -> Tensor:
        """Return a stand-in for the whole loss."""
        (circrnas, circrna_loss), (diseases, disease_loss) = self.circrnas(), self.diseases()
        scores = self.blend(circrnas, diseases)
        with torch.no_grad():
            variance = (1 - scores).mul_(scores).clamp_(min=1e-12)  # As in torch's own BCE.
            gradient = (scores - self.links).div_(variance).mul_(self.model.gamma / scores.numel())
        loss: Tensor = with_gradient(scores, gradient) + circrna_loss + disease_loss
        return loss

    def forward(self) -> Tensor:
        return self.blend(
            *(side.scores(side.encode()[1]) for side in (self.circrnas, self.diseases))
        )


def fit(model: BiSgtar, view: TrainingView, rng: Generator) -> Floats:
    """Train the network and score every pair."""
    with seeded(view, rng) as device:
        network = Network(model, view, device).to(device)
        return fit_and_score(
            network, network.loss, model.epochs, model.learning_rate, model.weight_decay
        )
