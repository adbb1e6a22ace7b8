"""GMNN2CD's feature and label networks, and their alternating training."""

from collections.abc import Iterator

import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, mse_loss

from cdabench import Axis, Floats, TrainingView
from cdabench_plugins.gmnn2cd.inputs import features, mutual_graph
from cdabench_plugins.gmnn2cd.kernel_layers import (
    bands_of,
    encode,
    live_units,
    reconstruction_error,
)
from cdabench_plugins.gmnn2cd.parameters import Parameters
from cdabench_plugins.shared.adam import Adam
from cdabench_plugins.shared.convolution import Dropout, GraphConvolution
from cdabench_plugins.shared.dense import times
from cdabench_plugins.shared.sparse import Blocks, Groups, Sparse, constant
from cdabench_plugins.shared.training import Step, Watch, keep_embeddings, seeded, train


class FeatureNetwork(nn.Module):
    """The variational graph autoencoder of one side's kernel."""

    def __init__(
        self, graph: Sparse, axis: Axis, kernel: Floats, hidden: int, dropout: Dropout
    ) -> None:
        super().__init__()
        self.graph = graph
        self.dropout = dropout
        self.blocks = Blocks(constant(kernel, graph.device), Groups(axis.group, graph.device))
        self.features = constant(axis.expand(kernel), graph.device)
        self.encoder = GraphConvolution(len(axis), hidden)
        self.mean = GraphConvolution(hidden, hidden)
        self.spread = GraphConvolution(hidden, hidden)
        self.decoder = GraphConvolution(hidden, hidden)
        self.output = GraphConvolution(hidden, len(axis))

    def forward(self) -> tuple[Tensor, Tensor, Tensor]:
        """Return the means, the output layer's inputs, and the KL divergence."""
        bands = [self.dropout(band) for band in bands_of(self.features)]
        hidden, live = encode(self.graph, bands, self.encoder.weight)
        mean = self._head(self.mean, self.dropout(hidden), live)
        spread = self._head(self.spread, self.dropout(hidden), live)
        deviation = (spread / 2).exp_()
        sample = torch.addcmul(mean, torch.randn_like(spread), deviation)
        decoded = self.decoder(self.graph, self.dropout(sample)).relu_()
        # The authors sample with variance exp(s), but their KL term takes it to be exp(2s).
        terms = mean.square() + (2 * spread).exp() - 2 * spread - 1
        divergence = terms.sum() / (2 * len(mean) ** 2)
        return mean, self.graph @ self.dropout(decoded), divergence

    @torch.no_grad()
    def embed(self) -> Tensor:
        """Return the means without dropout."""
        return self._head(self.mean, *live_units(self.encoder(self.graph, self.blocks)))

    def _head(self, layer: GraphConvolution, hidden: Tensor, live: Tensor) -> Tensor:
        return times(self.graph @ hidden, layer.weight.index_select(0, live)).sigmoid_()


class LabelNetwork(nn.Module):
    """The graph autoencoder of one side's links."""

    def __init__(self, graph: Sparse, links: Floats, hidden: int, dropout: Dropout) -> None:
        super().__init__()
        self.graph = graph
        self.dropout = dropout
        self.links = Sparse.of(links, graph.device)
        self.targets = constant(links, graph.device)
        self.encoder = GraphConvolution(links.shape[1], hidden)
        self.output = GraphConvolution(hidden, links.shape[1])

    def forward(self) -> tuple[Tensor, Tensor]:
        """Return the hidden layer and the logits."""
        hidden = self.encoder(self.graph, self.dropout.entries(self.links)).relu_()
        return hidden, self.output(self.graph, self.dropout(hidden))

    def loss(self, means: Tensor, coupling: float) -> Tensor:
        """Return the cross-entropy plus the distance of the hidden layer from ``means``."""
        hidden, logits = self()
        error = binary_cross_entropy_with_logits(logits, self.targets)
        return error + coupling * mse_loss(hidden, means)


class Network(nn.Module):
    """A feature network and a label network for each side, circRNAs first."""

    def __init__(
        self, model: Parameters, view: TrainingView, rng: Generator, device: torch.device
    ) -> None:
        super().__init__()
        self.shares = (model.alpha, 1 - model.alpha)
        dropout = Dropout(model.dropout, rng)

        def side(axis: Axis, kernel: Floats, links: Floats) -> tuple[FeatureNetwork, LabelNetwork]:
            graph = Sparse.of(mutual_graph(axis, kernel, model.neighbours), device)
            return (
                FeatureNetwork(graph, axis, kernel, model.hidden, dropout),
                LabelNetwork(graph, links, model.hidden, dropout),
            )

        circrnas, diseases = features(view)
        self.circrna_features, self.circrna_labels = side(view.circrnas, circrnas, view.links)
        self.disease_features, self.disease_labels = side(view.diseases, diseases, view.links.T)

    def feature_loss(self, coupling: float) -> Tensor:
        """Return the loss of the feature networks."""
        first, second = self.shares
        rows = self.circrna_features
        circrnas, decoded, divergence = rows()
        of_rows = divergence + reconstruction_error(decoded, rows.output.weight, rows.features)

        columns = self.disease_features
        diseases, decoded, divergence = columns()
        logits = times(decoded, columns.output.weight)
        of_columns = divergence + binary_cross_entropy_with_logits(logits, columns.features)

        joint = mse_loss(times(circrnas, diseases.T), self.circrna_labels.targets)
        total: Tensor = first * of_rows + second * of_columns + coupling * joint
        return total

    def label_loss(self, coupling: float) -> Tensor:
        """Return the loss of the label networks, with the feature networks held fixed."""
        first, second = self.shares
        of_rows = self.circrna_labels.loss(self.circrna_features.embed(), coupling)
        of_columns = self.disease_labels.loss(self.disease_features.embed(), coupling)
        return first * of_rows + second * of_columns

    def forward(self) -> Tensor:
        first, second = self.shares
        circrnas, diseases = self.circrna_labels()[1], self.disease_labels()[1]
        scores: Tensor = first * circrnas.sigmoid() + second * diseases.sigmoid().T
        return scores


def fit(model: Parameters, view: TrainingView, rng: Generator) -> Floats:
    """Train the two kinds of network in turn, and score every pair."""
    with seeded(view, rng) as device:
        network = Network(model, view, rng, device).to(device)
        on_features, on_labels = (
            Adam(nn.ModuleList(pair).parameters(), model.learning_rate, model.weight_decay)
            for pair in (
                (network.circrna_features, network.disease_features),
                (network.circrna_labels, network.disease_labels),
            )
        )

        def steps(epoch: int) -> Iterator[Step]:
            yield on_features, network.feature_loss(epoch / model.epochs)
            yield on_labels, network.label_loss(epoch / model.epochs)

        train(network, steps, model.epochs, Watch.of_matrix(view, network))
        keep_embeddings(view, network.circrna_features.embed(), network.disease_features.embed())
        scores: Floats = network().detach().cpu().numpy()
        return scores
