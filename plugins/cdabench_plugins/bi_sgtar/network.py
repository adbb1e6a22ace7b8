"""Bi-SGTAR's two gated autoencoders, computed once for each distinct row.

The gradients are written out. The matrices are small, so autograd's bookkeeping and copies would
take a large part of each step.
"""

from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from cdabench import Floats, TrainingView, distinct_rows
from cdabench_plugins.bi_sgtar.parameters import Parameters
from cdabench_plugins.shared.adam import Adam
from cdabench_plugins.shared.convolution import uniform
from cdabench_plugins.shared.dense import times
from cdabench_plugins.shared.sparse import Groups, Sparse, constant
from cdabench_plugins.shared.training import Watch, is_due, keep_embeddings, seeded


class Pass(NamedTuple):
    """A branch's activations for each distinct row."""

    gates: Tensor
    gated: Tensor
    code: Tensor
    rebuilt: Tensor
    confidence: Tensor


class Branch(nn.Module):
    """The autoencoder of the rows of ``links``, with weight ``share`` in the score and the loss."""

    def __init__(
        self, links: Floats, share: float, model: Parameters, device: torch.device
    ) -> None:
        super().__init__()
        width = links.shape[1]
        self.gate = uniform(width**-0.5, width + 1, width)  # The last row is the bias.
        self.encoder = uniform(width**-0.5, width, model.hidden)
        self.decoder = uniform(model.hidden**-0.5, model.hidden, width)
        self.confidence = uniform(model.hidden**-0.5, model.hidden, width)

        first, group = distinct_rows(links)
        peaks = (1 - 2 * model.smoothing) * links[first]
        self.share = share
        self.groups = Groups(group, device)
        self.targets = constant(links[first], device)
        self.inputs = constant(peaks + model.smoothing, device)
        # The smoothed input is sparse but for a floor. That and the bias make one last row,
        # whose product is added to all the others.
        parts = np.block([[peaks, np.zeros((len(first), 1))], [np.full(width, model.smoothing), 1]])
        self.parts = Sparse.of(parts, device)
        weights = self.groups.counts * ((1 - model.gamma) * share / links.size)
        self.fit_weights = model.beta * weights
        self.gate_weights = (1 - model.beta) * weights

    def activate(self) -> Pass:
        """Run the branch forwards."""
        products = self.parts @ self.gate
        gates = products[:-1].add_(products[-1]).sigmoid_()
        gated = gates * self.inputs
        code = nn.functional.elu_(times(gated, self.encoder))
        rebuilt = times(code, self.decoder).sigmoid_()
        confidence = times(code, self.confidence).sigmoid_()
        return Pass(gates, gated, code, rebuilt, confidence)

    def loss(self, activations: Pass) -> Tensor:
        """Return the branch's own part of the loss."""
        gates, _, _, rebuilt, confidence = activations
        errors = (confidence - rebuilt * self.targets).square()
        errors += nn.functional.binary_cross_entropy(rebuilt, self.targets, reduction="none")
        return (self.fit_weights * errors + self.gate_weights * gates).sum()

    def differentiate(self, activations: Pass, on_scores: Tensor) -> None:
        """Set the gradients of the branch's loss, plus those that come from the blended scores."""
        gates, gated, code, rebuilt, confidence = activations
        on_links = rebuilt * self.targets
        errors = confidence - on_links
        # The cross-entropy gives rebuilt - targets, and the squared error pulls on both outputs.
        on_links.addcmul_(on_links, rebuilt, value=-1)
        on_rebuilt = rebuilt.sub_(self.targets).addcmul_(on_links, errors, value=-2)
        on_rebuilt *= self.fit_weights
        on_confidence = self.groups.total(on_scores).mul_(self.share)
        _through_sigmoid(on_confidence.addcmul_(errors, self.fit_weights, value=2), confidence)

        on_code = times(on_rebuilt, self.decoder.T).add_(times(on_confidence, self.confidence.T))
        self.decoder.grad = times(code.T, on_rebuilt)
        self.confidence.grad = times(code.T, on_confidence)
        on_code.addcmul_(on_code, code.clamp_(max=0))  # ELU's slope is 1 + min(output, 0).
        on_gates = times(on_code, self.encoder.T).mul_(self.inputs).add_(self.gate_weights)
        self.encoder.grad = times(gated.T, on_code)
        _through_sigmoid(on_gates, gates)
        self.gate.grad = self.parts.T @ torch.cat([on_gates, on_gates.sum(0, True)])


def _through_sigmoid(gradient: Tensor, outputs: Tensor) -> None:
    """Turn a gradient on a sigmoid's outputs into one on its inputs, in place."""
    gradient.mul_(1 - outputs).mul_(outputs)


class Network(nn.Module):
    """A branch for the circRNAs and one for the diseases."""

    def __init__(self, model: Parameters, view: TrainingView, device: torch.device) -> None:
        super().__init__()
        self.gamma = model.gamma
        self.links = constant(view.links, device)
        self.circrnas = Branch(view.links, model.alpha, model, device)
        self.diseases = Branch(view.links.T, 1 - model.alpha, model, device)

    @torch.no_grad()
    def forward(self) -> Tensor:
        return self._blend(self.circrnas.activate(), self.diseases.activate())

    @torch.no_grad()
    def differentiate(self) -> None:
        """Set each parameter's gradient to that of the whole loss."""
        circrnas = self.circrnas.activate()
        diseases = self.diseases.activate()
        scores = self._blend(circrnas, diseases)
        variance = scores.addcmul(scores, scores, value=-1).clamp_(min=1e-12)  # As in torch's BCE.
        on_scores = scores.sub_(self.links).div_(variance).mul_(self.gamma / scores.numel())
        self.diseases.differentiate(diseases, on_scores.T)
        self.circrnas.differentiate(circrnas, on_scores)

    @torch.no_grad()
    def loss(self) -> Tensor:
        """Return the whole loss, which only the training curve needs."""
        circrnas = self.circrnas.activate()
        diseases = self.diseases.activate()
        scores = self._blend(circrnas, diseases).clamp_(max=1)
        own = self.circrnas.loss(circrnas) + self.diseases.loss(diseases)
        return own + self.gamma * nn.functional.binary_cross_entropy(scores, self.links)

    def _blend(self, circrnas: Pass, diseases: Pass) -> Tensor:
        rows = self.circrnas.groups.spread(self.circrnas.share * circrnas.confidence)
        columns = self.diseases.groups.spread(diseases.confidence)
        return rows.add_(columns.T, alpha=self.diseases.share)


def fit(model: Parameters, view: TrainingView, rng: Generator) -> Floats:
    """Train the network and score every pair."""
    with seeded(view, rng) as device:
        network = Network(model, view, device).to(device)
        optimiser = Adam(network.parameters(), model.learning_rate, model.weight_decay)
        watch = Watch.of_matrix(view, network)
        for epoch in range(model.epochs):
            optimiser.zero_grad()
            network.differentiate()
            optimiser.step()
            if is_due(epoch, model.epochs):
                view.log(epoch + 1, loss=network.loss())
                watch.validate(epoch)
        with torch.no_grad():
            branches = network.circrnas, network.diseases
            keep_embeddings(view, *(side.groups.spread(side.activate().code) for side in branches))
        scores: Floats = network().cpu().numpy()
        return scores
