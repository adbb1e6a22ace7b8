"""KGETCDA's two stages."""

from itertools import pairwise

import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from cdabench import Floats, TrainingView
from cdabench_plugins.kgetcda.negatives import avoided_pairs
from cdabench_plugins.kgetcda.parameters import Parameters
from cdabench_plugins.kgetcda.transformer import RelationEncoder
from cdabench_plugins.shared.convolution import Dropout
from cdabench_plugins.shared.knowledge_embedding import Embedding
from cdabench_plugins.shared.knowledge_graph import KnowledgeGraph
from cdabench_plugins.shared.pairs import (
    Concatenation,
    FrozenPairs,
    adam_with_penalty,
    classifier_steps,
    linear,
)
from cdabench_plugins.shared.sampling import Sampler
from cdabench_plugins.shared.training import Watch, seeded, train


class SumAggregator(nn.Module):
    """A transform of an entity's sum with its neighbours."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.of_sum = linear(inputs, outputs, nn.init.xavier_normal_)

    def forward(self, own: Tensor, neighbours: Tensor) -> Tensor:
        return functional.leaky_relu(self.of_sum(own + neighbours))


class TransformerEmbedding(Embedding):
    """A triple is plausible if the encoding of its head and relation points towards the tail."""

    def __init__(
        self, model: Parameters, graph: KnowledgeGraph, rng: Generator, device: torch.device
    ) -> None:
        layers = [SumAggregator(*sizes) for sizes in pairwise([model.width, *model.layer_widths])]
        super().__init__(model, graph, layers, nn.init.xavier_normal_, rng, device)
        self.head_norm = nn.BatchNorm1d(model.width)
        self.relation_norm = nn.BatchNorm1d(model.width)
        self.encoder = RelationEncoder(model.width, model.heads, model.feed_forward, rng)

    def triple_loss(self, relations: Tensor, ends: Tensor) -> Tensor:
        heads, tails, false_tails = ends
        relation_tokens = self.relation_norm(self.relations.index_select(0, relations))
        tokens = torch.stack([self.head_norm(heads), relation_tokens])
        margins = (self.encoder(tokens) * (tails - false_tails)).sum(1)
        squares = ends[1:].square().sum((0, 2)) + tokens.square().mean(2).sum(0)
        return self.ranking_loss(margins, squares)


def fit_and_score(model: Parameters, view: TrainingView, rng: Generator) -> Floats:
    """Embed the graph, train the classifier, and return its logits for all pairs."""
    sampler = Sampler(avoided_pairs(view, model.neighbours))
    negatives = sampler.negatives(view.positives, model.negatives, rng)
    with seeded(view, rng) as device:
        vectors = TransformerEmbedding(model, KnowledgeGraph(view), rng, device).fit(view)
        widths = 2 * model.vector_width, model.vector_width, model.vector_width // 2, 1
        first, second, output = (
            linear(*sizes, nn.init.xavier_normal_) for sizes in pairwise(widths)
        )
        after = nn.ReLU(), Dropout(model.classifier_dropout, rng)
        classifier = FrozenPairs(*vectors, Concatenation(first, *after, second, *after, output))
        optimiser = adam_with_penalty(
            classifier, model.classifier_rate, list(first.parameters()), model.classifier_decay
        )
        train(
            classifier,
            lambda _: classifier_steps(classifier, optimiser, view.positives, negatives, rng),
            model.classifier_epochs,
            Watch.of_pairs(view, classifier),
        )
        return classifier.all_pairs()
