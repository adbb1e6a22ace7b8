"""MHDA's decoder (equations 19 to 22) and the alternatives of its Figure 6.

A decoder turns one circRNA embedding and one disease embedding per row into a logit.
"""

import torch
from numpy.random import Generator
from torch import Tensor, nn

from cdabench_plugins.mhda.parameters import Parameters
from cdabench_plugins.shared.convolution import Dropout
from cdabench_plugins.shared.pairs import linear


class Decoder(nn.Module):
    """Represents a pair by a vector, then classifies that vector."""

    def __init__(self, model: Parameters, rng: Generator) -> None:
        super().__init__()
        dropout = Dropout(model.dropout, rng)
        self.represent = REPRESENTATIONS[model.decoder](model, dropout)
        self.classify = _classifier(model, dropout)

    def forward(self, circrnas: Tensor, diseases: Tensor) -> Tensor:
        logits: Tensor = self.classify(self.represent(circrnas, diseases))
        return logits.flatten()


class Streams(nn.Module):
    """The structural and the semantic stream, side by side."""

    def __init__(self, model: Parameters, dropout: Dropout) -> None:
        super().__init__()
        self.structural = _stream(model.hidden, model.hidden, dropout)
        self.semantic = Concatenation(model, dropout)

    def both(self, circrnas: Tensor, diseases: Tensor) -> tuple[Tensor, Tensor]:
        return self.structural(circrnas * diseases), self.semantic(circrnas, diseases)

    def forward(self, circrnas: Tensor, diseases: Tensor) -> Tensor:
        return torch.cat(self.both(circrnas, diseases), 1)


class GatedStreams(Streams):
    """Equations 20 and 21. The bilinear classifier gets the two terms in place of their sum."""

    def __init__(self, model: Parameters, dropout: Dropout) -> None:
        super().__init__(model, dropout)
        self.gate = _linear(model.hidden // 2 * 2, model.hidden // 2)
        self.offset = nn.Parameter(torch.zeros(()))
        self.apart = model.classifier == "bilinear"

    def forward(self, circrnas: Tensor, diseases: Tensor) -> Tensor:
        structural, semantic = self.both(circrnas, diseases)
        gate = (self.gate(torch.cat([structural, semantic], 1)) + self.offset).sigmoid()
        if self.apart:
            return torch.stack([gate * structural, (1 - gate) * semantic])
        return torch.lerp(semantic, structural, gate)


class Concatenation(nn.Module):
    """A perceptron on both embeddings."""

    def __init__(self, model: Parameters, dropout: Dropout) -> None:
        super().__init__()
        self.layers = _stream(2 * model.hidden, model.hidden, dropout)

    def forward(self, circrnas: Tensor, diseases: Tensor) -> Tensor:
        hidden: Tensor = self.layers(torch.cat([circrnas, diseases], 1))
        return hidden


class Embeddings(nn.Module):
    """Both embeddings as they are, for the decoders without a hidden layer."""

    def __init__(self, _model: Parameters, dropout: Dropout) -> None:
        super().__init__()
        self.dropout = dropout

    def forward(self, circrnas: Tensor, diseases: Tensor) -> Tensor:
        both: Tensor = self.dropout(torch.stack([circrnas, diseases]))
        return both


class Bilinear(nn.Module):
    """A bilinear form of two stacked vectors."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.form = _linear(width, width, bias=False)
        self.bias = nn.Parameter(torch.zeros(1))

    def forward(self, vectors: Tensor) -> Tensor:
        left, right = vectors
        return torch.sum(self.form(left) * right, 1) + self.bias


class Distance(nn.Module):
    """A learnt radius minus the distance between two stacked vectors."""

    def __init__(self) -> None:
        super().__init__()
        self.radius = nn.Parameter(torch.zeros(1))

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
        self.linear = _linear(width, 1)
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


def _classifier(model: Parameters, dropout: Dropout) -> nn.Module:
    half = model.hidden // 2
    if model.decoder == "bilinear":
        return Bilinear(model.hidden)
    if model.decoder == "euclidean":
        return Distance()
    if model.decoder == "mlp":
        return nn.Sequential(dropout, _linear(half, 1))
    others = {"bilinear": Bilinear, "euclidean": Prototypes, "fm": FactorisationMachine}
    if model.classifier in others:
        return others[model.classifier](half)
    inputs = 2 * half if model.decoder == "original-dual-stream" else half
    return nn.Sequential(_linear(inputs, half), nn.ReLU(), dropout, _linear(half, 1))


def _stream(inputs: int, width: int, dropout: Dropout) -> nn.Sequential:
    first, second = _linear(inputs, width), _linear(width, width // 2)
    return nn.Sequential(first, nn.ReLU(), dropout, second, nn.ReLU())


def _linear(inputs: int, outputs: int, *, bias: bool = True) -> nn.Linear:
    return linear(inputs, outputs, nn.init.xavier_uniform_, bias=bias)
