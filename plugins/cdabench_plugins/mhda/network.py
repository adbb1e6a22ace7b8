"""MHDA's encoder and decoder together, and their loss."""

import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from cdabench_plugins.mhda.decoders import Decoder
from cdabench_plugins.mhda.parameters import Parameters

LEAST_LENGTH = 1e-6
"""The floor on a length in the cosine. Dropout makes some embeddings exactly zero."""


class Network(nn.Module):
    """``encoder()`` gives the embeddings of all circRNAs and of all diseases."""

    def __init__(self, encoder: nn.Module, model: Parameters, rng: Generator) -> None:
        super().__init__()
        self.encoder = encoder
        self.decoder = Decoder(model, rng)
        self.model = model

    def embed(self, pairs: Tensor) -> tuple[Tensor, Tensor]:
        """Return the embeddings of both ends of (circRNA, disease) pairs."""
        circrnas, diseases = self.encoder()
        return circrnas.index_select(0, pairs[:, 0]), diseases.index_select(0, pairs[:, 1])

    def forward(self, pairs: Tensor) -> Tensor:
        logits: Tensor = self.decoder(*self.embed(pairs))
        return logits

    def loss(self, links: Tensor, negatives: Tensor, contrasted: Tensor) -> Tensor:
        """Equation 24 for a batch, less the L2 term, which the optimiser adds.

        ``contrasted`` are the unknown pairs of the contrastive term.
        """
        circrnas, diseases = self.embed(torch.cat([negatives, links, contrasted]))
        first, end = len(negatives), len(negatives) + len(links)
        logits = self.decoder(circrnas[:end], diseases[:end])
        targets = torch.full_like(logits, self.model.label_smoothing / 2)
        targets[first:] = 1 - self.model.label_smoothing / 2
        entropy = functional.binary_cross_entropy_with_logits(logits, targets)
        contrast = contrastive_loss(circrnas[first:], diseases[first:], len(links))
        return entropy.add(contrast, alpha=self.model.contrastive_weight)


def contrastive_loss(circrnas: Tensor, diseases: Tensor, links: int) -> Tensor:
    """Equation 23, where the first ``links`` pairs are links. A class with no pair adds nothing."""
    lengths = [side.norm(dim=1).clamp(min=LEAST_LENGTH) for side in (circrnas, diseases)]
    cosines = (circrnas * diseases).sum(1) / (lengths[0] * lengths[1])
    linked, unknown = cosines.tensor_split([links])
    misses, hits = 1 - linked, unknown.relu()
    loss: Tensor = misses.dot(misses) / max(links, 1) + hits.dot(hits) / max(len(hits), 1)
    return loss
