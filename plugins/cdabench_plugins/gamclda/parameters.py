"""The parameters of GAMCLDA."""

from pydantic import Field

from cdabench import Model


class Parameters(Model):
    """The settings that a user can change, with their defaults."""

    projection: int = Field(256, ge=1)
    """The width of the dense layer on each side's features."""
    hidden: int = Field(64, ge=1)
    """The width of the first convolution."""
    embedding: int = Field(32, ge=1)
    """The width of the second convolution."""
    positive_weight: float = Field(200.0, gt=0)
    """The weight of a link in the loss; an unknown pair has 1."""
    epochs: int = Field(999, ge=2)
    """The number of full-batch passes. The scores are those of the last, before its step."""
    learning_rate: float = Field(1e-3, gt=0)
    """Adam's learning rate."""
    weight_decay: float = Field(5e-3, ge=0)
    """The L2 term that is added to the gradient."""
