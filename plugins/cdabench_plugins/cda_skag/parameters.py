"""The parameters of CDA-SKAG."""

from typing import Literal, Self

from pydantic import Field, model_validator

from cdabench import Model
from cdabench_plugins.shared.options import refuse_unused


class Parameters(Model):
    """The settings that a user can change, with their defaults."""

    fusion: Literal["kernel", "filling", "linear"] = "kernel"
    """Similarity kernel fusion; GIP where the other similarity is 0; or the mean of the two."""
    neighbours: int = Field(36, ge=1)
    """The size of a neighbourhood in kernel fusion."""
    fusion_alpha: float = Field(0.1, gt=0, lt=1)
    """The share of a kernel that diffuses in each round of kernel fusion."""
    fusion_rounds: int = Field(11, ge=1)
    """The number of rounds of kernel fusion."""
    layers: int = Field(1, ge=1)
    """The number of convolutions in the encoder, and in the decoder."""
    hidden: int = Field(256, ge=1)
    """The width of an embedding."""
    attention: bool = True
    """Whether the attention layer is used."""
    attention_rounds: int = Field(2, ge=1)
    """The paper's K. Embeddings are updated K - 1 times, so 1 leaves them as they are."""
    own_weight: float = Field(50.0, ge=0)
    """The paper's beta: the weight of a node's own embedding in an update."""
    neighbour_weight: float = Field(1.0, gt=0)
    """The paper's gamma: the weight of its neighbours' embeddings."""
    positive_weight: float = Field(5.0, gt=0)
    """The weight of a link in the loss; an unknown pair has 1."""
    delta: float = Field(0.5, gt=0, lt=1)
    """The circRNA side's share of the score and of the loss."""
    dropout: float = Field(0.5, ge=0, lt=1)
    """The dropout rate on the input of every convolution."""
    epochs: int = Field(1200, ge=1)
    """The number of full-batch steps."""
    learning_rate: float = Field(1e-3, gt=0)
    """Adam's learning rate."""
    weight_decay: float = Field(1e-5, ge=0)
    """The L2 term that is added to the gradient."""

    @model_validator(mode="after")
    def _every_option_has_an_effect(self) -> Self:
        if self.fusion != "kernel":
            refuse_unused(self, "fusion", "neighbours", "fusion_alpha", "fusion_rounds")
        if not self.attention:
            refuse_unused(self, "attention", "attention_rounds", "own_weight", "neighbour_weight")
        if self.attention_rounds == 1:
            refuse_unused(self, "attention_rounds", "own_weight", "neighbour_weight")
        return self
