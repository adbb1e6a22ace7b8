"""KGANCDA's two stages."""

import math
from collections.abc import Iterator
from itertools import pairwise

import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from cdabench import Floats, TrainingView
from cdabench_plugins.kgancda.parameters import Parameters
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
from cdabench_plugins.shared.training import Step, Watch, seeded, train

NEGATIVE_SLOPE = 0.2


class BiInteraction(nn.Module):
    """Adds a transform of an entity's sum with its neighbours to one of their product."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.of_sum = linear(inputs, outputs, nn.init.xavier_uniform_)
        self.of_product = linear(inputs, outputs, nn.init.xavier_uniform_)

    def forward(self, own: Tensor, neighbours: Tensor) -> Tensor:
        added = functional.leaky_relu(self.of_sum(own + neighbours), NEGATIVE_SLOPE)
        return added + functional.leaky_relu(self.of_product(own * neighbours), NEGATIVE_SLOPE)


class TranslationEmbedding(Embedding):
    """A triple is plausible if, in its relation's space, head plus relation is near the tail."""

    def __init__(
        self, model: Parameters, graph: KnowledgeGraph, rng: Generator, device: torch.device
    ) -> None:
        layers = [BiInteraction(*sizes) for sizes in pairwise([model.width, *model.layer_widths])]
        super().__init__(model, graph, layers, nn.init.xavier_uniform_, rng, device)

    def triple_loss(self, relations: Tensor, ends: Tensor) -> Tensor:
        projected = ends.transpose(0, 1) @ self.matrices.index_select(0, relations)
        shifts = self.relations.index_select(0, relations)
        expected = projected[:, :1] + shifts[:, None]
        true, false = (expected - projected[:, 1:]).square().sum(2).T
        squares = projected.square().sum((1, 2)) + shifts.square().sum(1)
        return self.ranking_loss(false - true, squares)


def fit_and_score(model: Parameters, view: TrainingView, rng: Generator) -> Floats:
    """Embed the graph, train the classifier, and return its logits for all pairs."""
    sampler = Sampler(view.sparse_links())
    with seeded(view, rng) as device:
        vectors = TranslationEmbedding(model, KnowledgeGraph(view), rng, device).fit(view)
        widths = [math.ceil(2 * model.vector_width / share) for share in (1, 4, 16)]
        first, second = (linear(*sizes, nn.init.xavier_uniform_) for sizes in pairwise(widths))
        after = nn.ReLU(), Dropout(model.classifier_dropout, rng)
        output = linear(widths[-1], 1, nn.init.xavier_normal_)
        classifier = FrozenPairs(*vectors, Concatenation(first, *after, second, *after, output))
        hidden, decay = [first.weight, second.weight], 2 * model.classifier_penalty
        optimiser = adam_with_penalty(classifier, model.classifier_rate, hidden, decay)

        def steps(_: int) -> Iterator[Step]:
            negatives = sampler.negatives(view.positives, model.negatives, rng)
            return classifier_steps(
                classifier, optimiser, view.positives, negatives, rng, model.classifier_batch
            )

        train(classifier, steps, model.classifier_epochs, Watch.of_pairs(view, classifier))
        return classifier.all_pairs()
