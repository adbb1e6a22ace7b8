"""MHDA's encoder and decoder together, and their loss."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from cdabench import Ints, Pairs
from cdabench_plugins.mhda.decoders import Decoder
from cdabench_plugins.mhda.model import Mhda


class Network(nn.Module):
    """``encoder()`` gives circRNA and disease embeddings; ``rows`` is each circRNA's row there."""

    def __init__(self, encoder: nn.Module, rows: Ints, model: Mhda) -> None:
        super().__init__()
        self.encoder = encoder
        self.decoder = Decoder(model)
        self.rows = rows
        self.model = model

    def locate(self, pairs: Pairs) -> Tensor:
        """Restate (circRNA, disease) pairs as rows of the embeddings, on the network's device."""
        located = torch.tensor(pairs, dtype=torch.int64)
        located[:, 0] = torch.tensor(self.rows[pairs[:, 0]])
        return located.to(next(self.parameters()).device)

    def embed(self, pairs: Tensor) -> tuple[Tensor, Tensor]:
        """Return the embeddings of both ends of located pairs."""
        circrnas, diseases = self.encoder()
        return circrnas.index_select(0, pairs[:, 0]), diseases.index_select(0, pairs[:, 1])

    def forward(self, pairs: Tensor) -> Tensor:
        logits: Tensor = self.decoder(*self.embed(pairs))
        return logits

    def loss(self, pairs: Tensor, labels: Tensor) -> Tensor:
        """Equation 24 for 0/1 ``labels``, less the L2 term, which the optimiser adds."""
        ends = self.embed(pairs)
        smoothing = self.model.label_smoothing
        reconstruction = functional.binary_cross_entropy_with_logits(
            self.decoder(*ends), labels * (1 - smoothing) + smoothing / 2
        )
        return reconstruction + self.model.contrastive_weight * contrastive_loss(*ends, labels)


def contrastive_loss(circrnas: Tensor, diseases: Tensor, labels: Tensor) -> Tensor:
    """Equation 23. A class with no pair adds nothing."""
    cosines = functional.cosine_similarity(circrnas, diseases)
    classes = torch.stack([labels, 1 - labels])
    errors = torch.stack([1 - cosines, cosines.relu()]).square()
    return (errors * (classes / classes.sum(1, keepdim=True).clamp(min=1))).sum()
