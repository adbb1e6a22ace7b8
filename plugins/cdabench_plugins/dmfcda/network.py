"""DMFCDA's network and its training."""

import torch
from numpy.random import Generator
from torch import Tensor, nn

from cdabench import Floats, TrainingView
from cdabench_plugins.dmfcda.parameters import Parameters
from cdabench_plugins.shared.adam import Adam
from cdabench_plugins.shared.convolution import Dropout
from cdabench_plugins.shared.pairs import (
    Concatenation,
    adam_with_penalty,
    classifier_steps,
    dense_layers,
    linear,
)
from cdabench_plugins.shared.sparse import constant
from cdabench_plugins.shared.training import Watch, keep_embeddings, seeded, train

RESCORED_AT_ONCE = 256


class Network(nn.Module):
    """Gives the logits of pairs, each from its row and column with its own entry blanked."""

    def __init__(
        self, model: Parameters, view: TrainingView, rng: Generator, device: torch.device
    ) -> None:
        super().__init__()
        self.rows, self.columns = constant(view.links, device), constant(view.links.T, device)
        widths = [3 * model.width, 2 * model.width, model.width]
        after = nn.ReLU(), Dropout(model.dropout, rng)
        self.row_tower = dense_layers([view.shape[1], *widths], _truncated_normal, *after)
        self.column_tower = dense_layers([view.shape[0], *widths], _truncated_normal, *after)
        self.joint = Concatenation(
            linear(2 * model.width, model.joint_width, _truncated_normal),
            nn.ReLU(),
            linear(model.joint_width, 1, _truncated_normal),
        )
        self.layers = [module for module in self.modules() if isinstance(module, nn.Linear)]
        for layer in self.layers:
            _truncated_normal(layer.bias)
        self.to(device)

    def forward(self, rows: Tensor, columns: Tensor) -> Tensor:
        row = self.rows.index_select(0, rows).scatter_(1, columns[:, None], 0.0)
        column = self.columns.index_select(0, columns).scatter_(1, rows[:, None], 0.0)
        logits: Tensor = self.joint(self.row_tower(row), self.column_tower(column))
        return logits

    @torch.no_grad()
    def all_pairs(self, view: TrainingView) -> Floats:
        """Score every pair. The network must be in evaluation mode."""
        # Blanking changes nothing for an unknown pair, so the towers run once per distinct input.
        distinct = self.rows[torch.tensor(view.circrnas.first, device=self.rows.device)]
        vectors = self.row_tower(distinct), self.column_tower(self.columns)
        keep_embeddings(view, *vectors)
        scores = self.joint.all_pairs(*vectors)[view.circrnas.group]
        for links in self.rows.nonzero().split(RESCORED_AT_ONCE):
            scores[tuple(links.T.cpu().numpy())] = self(*links.T).cpu().numpy()
        return scores

    def optimiser(self, model: Parameters) -> Adam:
        """Return Adam, with the penalty of the loss as its weight decay."""
        weights = [layer.weight for layer in self.layers]
        return adam_with_penalty(self, model.learning_rate, weights, model.penalty / len(weights))


def fit_and_score(model: Parameters, view: TrainingView, rng: Generator) -> Floats:
    """Train a network on ``view``, and return its logits for all pairs."""
    with seeded(view, rng) as device:
        network = Network(model, view, rng, device)
        optimiser = network.optimiser(model)
        train(
            network,
            lambda _: classifier_steps(
                network, optimiser, view.positives, view.negatives, rng, model.batch_size
            ),
            model.epochs,
            Watch.of_pairs(view, network),
        )
        return network.all_pairs(view)


@torch.no_grad()
def _truncated_normal(values: Tensor) -> Tensor:
    """Redraw what lies past two deviations. torch's own function changes with its version."""
    values.normal_(0, 0.1)
    while (outside := values.abs() > 0.2).any():
        values.copy_(torch.where(outside, torch.empty_like(values).normal_(0, 0.1), values))
    return values
