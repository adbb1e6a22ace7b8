"""The classifier of pairs of frozen skip-gram vectors."""

from collections.abc import Iterator
from functools import partial

import torch
from numpy.random import Generator
from torch import Tensor, nn

from cdabench import Floats, TrainingView
from cdabench_plugins.hgecda_like.parameters import Parameters
from cdabench_plugins.hgecda_like.skip_gram import embed
from cdabench_plugins.shared.adam import Adam
from cdabench_plugins.shared.convolution import Dropout
from cdabench_plugins.shared.pairs import classifier_steps, score_all_pairs
from cdabench_plugins.shared.training import (
    Selection,
    Step,
    Watch,
    keep_embeddings,
    seeded,
    train,
    with_chosen_epochs,
)

HALVING_EPOCHS = 10


class Block(nn.Module):
    """A post-norm Transformer block on one token, whose attention is then a linear map."""

    def __init__(self, width: int, dropout: Dropout) -> None:
        super().__init__()
        self.attention = nn.Sequential(nn.Linear(width, width, bias=False), dropout)
        self.feed_forward = nn.Sequential(*_perceptron(width, width, width), dropout)
        self.attention_norm, self.output_norm = nn.LayerNorm(width), nn.LayerNorm(width)

    def forward(self, tokens: Tensor) -> Tensor:
        hidden = self.attention_norm(tokens + self.attention(tokens))
        output: Tensor = self.output_norm(hidden + self.feed_forward(hidden))
        return output


class Classifier(nn.Module):
    """Gives the logits of pairs, which it looks up by row and column."""

    def __init__(self, circrnas: Tensor, diseases: Tensor, dropout: Dropout) -> None:
        super().__init__()
        width = circrnas.shape[1]
        self.circrnas, self.diseases = circrnas, diseases
        self.circrna_block, self.disease_block = Block(width, dropout), Block(width, dropout)
        self.perceptron = _perceptron(width, width // 2, 1)

    def forward(self, rows: Tensor, columns: Tensor) -> Tensor:
        circrnas = self.circrna_block(self.circrnas[rows])
        return self._join(circrnas, self.disease_block(self.diseases[columns]))

    @torch.no_grad()
    def all_pairs(self) -> Floats:
        """Score every pair. The network must be in evaluation mode."""
        # Most circRNAs have no miRNA link, and share the zero vector.
        distinct, place = self.circrnas.unique(dim=0, return_inverse=True)
        encoded = self.circrna_block(distinct), self.disease_block(self.diseases)
        scores: Floats = score_all_pairs(self._join, *encoded)[place.cpu().numpy()]
        return scores

    def _join(self, circrnas: Tensor, diseases: Tensor) -> Tensor:
        logits: Tensor = self.perceptron(circrnas * diseases)
        return logits.squeeze(-1)


def fit_and_score(model: Parameters, view: TrainingView, rng: Generator) -> Floats:
    """Embed the nodes, train the classifier, and return its logits for all pairs."""
    with seeded(view, rng) as device:
        # No walk uses a link, so the same vectors serve for choosing the epoch.
        vectors = embed(model, view, rng, device).split([*view.shape, view.mirnas.count])[:2]
        keep_embeddings(view, *vectors)
        fit = partial(_fit, model, rng, vectors)
        return with_chosen_epochs(view, model.epochs, fit).all_pairs()


def _fit(
    model: Parameters, rng: Generator, vectors: tuple[Tensor, ...], view: TrainingView, epochs: int
) -> tuple[Classifier, int]:
    circrnas, diseases = vectors
    classifier = Classifier(circrnas, diseases, Dropout(model.dropout, rng)).to(circrnas.device)
    optimiser = Adam(classifier.parameters(), model.learning_rate)

    def steps(epoch: int) -> Iterator[Step]:
        halvings = (epoch + 1) // HALVING_EPOCHS
        optimiser.param_groups[0]["lr"] = model.learning_rate * 0.5**halvings
        return classifier_steps(
            classifier, optimiser, view.positives, view.negatives, rng, model.batch_size
        )

    watch = Watch.of_pairs(view, classifier)
    return classifier, train(classifier, steps, epochs, watch, Selection())


def _perceptron(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))
