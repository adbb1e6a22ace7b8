"""MHDA's decoder (equations 19 to 22) and the alternatives of its Figure 6.

A decoder turns one circRNA embedding and one disease embedding per row into a logit.
"""

import torch
from torch import Tensor, nn

from cdabench_plugins.mhda.model import Mhda


class Decoder(nn.Module):
    """Represents a pair by a vector, then classifies that vector."""

    def __init__(self, model: Mhda) -> None:
        super().__init__()
        self.represent = REPRESENTATIONS[model.decoder](model)
        self.classify = _classifier(model)

    def forward(self, circrnas: Tensor, diseases: Tensor) -> Tensor:
        logits: Tensor = self.classify(self.represent(circrnas, diseases))
        return logits.flatten()


class Streams(nn.Module):
    """The structural and the semantic stream, side by side."""

    def __init__(self, model: Mhda) -> None:
        super().__init__()
        self.structural = _stream(model.hidden, model)
        self.semantic = Concatenation(model)

    def forward(self, circrnas: Tensor, diseases: Tensor) -> Tensor:
        streams = [self.structural(circrnas * diseases), self.semantic(circrnas, diseases)]
        return torch.cat(streams, 1)


class GatedStreams(Streams):
    """Equations 20 and 21. The bilinear classifier gets the two terms in place of their sum."""

    def __init__(self, model: Mhda) -> None:
        super().__init__(model)
        self.gate = nn.Linear(2 * model.hidden, model.hidden)
        self.apart = model.classifier == "bilinear"

    def forward(self, circrnas: Tensor, diseases: Tensor) -> Tensor:
        streams = super().forward(circrnas, diseases)
        structural, semantic = streams.chunk(2, 1)
        gate = self.gate(streams).sigmoid()
        if self.apart:
            return torch.stack([gate * structural, (1 - gate) * semantic])
        return torch.lerp(semantic, structural, gate)


class Concatenation(nn.Module):
    """A perceptron on both embeddings."""

    def __init__(self, model: Mhda) -> None:
        super().__init__()
        self.layers = _stream(2 * model.hidden, model)

    def forward(self, circrnas: Tensor, diseases: Tensor) -> Tensor:
        hidden: Tensor = self.layers(torch.cat([circrnas, diseases], 1))
        return hidden


class Embeddings(nn.Dropout):
    """Both embeddings as they are, for the decoders without a hidden layer."""

    def __init__(self, model: Mhda) -> None:
        super().__init__(model.dropout)

    def forward(self, circrnas: Tensor, diseases: Tensor) -> Tensor:  # type: ignore[override]
        return super().forward(torch.stack([circrnas, diseases]))


class Bilinear(nn.Module):
    """A bilinear form of two stacked vectors."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.form = nn.Linear(width, width, bias=False)
        self.bias = nn.Parameter(torch.zeros(1))

    def forward(self, vectors: Tensor) -> Tensor:
        left, right = vectors
        return torch.sum(self.form(left) * right, 1) + self.bias


class Distance(nn.Module):
    """A learnt radius minus the distance between two stacked vectors."""

    def __init__(self, width: int) -> None:
        super().__init__()
        # About the distance between two normalised embeddings, so that logits start near zero.
        self.radius = nn.Parameter(torch.tensor([width**0.5]))

    def forward(self, vectors: Tensor) -> Tensor:
        left, right = vectors
        return self.radius - torch.pairwise_distance(left, right)


class Prototypes(nn.Module):
    """How much nearer a vector is to a learnt link than to a learnt non-link."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.points = nn.Parameter(torch.randn(2, width) / width**0.5)

    def forward(self, vectors: Tensor) -> Tensor:
        to_link, to_other = (torch.pairwise_distance(vectors, point) for point in self.points)
        return to_other - to_link


class FactorisationMachine(nn.Module):
    """A linear term, and the products of all two entries with weights in factored form."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.linear = nn.Linear(width, 1)
        self.factors = nn.Parameter(torch.randn(width, width) / width)

    def forward(self, vectors: Tensor) -> Tensor:
        products = (vectors @ self.factors).square() - vectors.square() @ self.factors.square()
        return torch.add(self.linear(vectors), products.sum(1, keepdim=True), alpha=0.5)


REPRESENTATIONS = {
    "dual-stream": GatedStreams,
    "original-dual-stream": Streams,
    "mlp": Concatenation,
    "bilinear": Embeddings,
    "euclidean": Embeddings,
}


def _classifier(model: Mhda) -> nn.Module:
    if "bilinear" in (model.decoder, model.classifier):
        return Bilinear(model.hidden)
    if model.decoder == "euclidean":
        return Distance(model.hidden)
    if model.classifier == "euclidean":
        return Prototypes(model.hidden)
    if model.classifier == "fm":
        return FactorisationMachine(model.hidden)
    return nn.Linear(model.hidden * (2 if model.decoder == "original-dual-stream" else 1), 1)


def _stream(features: int, model: Mhda) -> nn.Sequential:
    layers = nn.Sequential()
    for width in [features] + [model.hidden] * (model.stream_layers - 1):
        layers += nn.Sequential(
            nn.Linear(width, model.hidden), nn.ReLU(), nn.Dropout(model.dropout)
        )
    return layers
