"""The parameters of Bi-SGTAR."""

from pydantic import Field

from cdabench import Model


class Parameters(Model):
    """The settings that a user can change, with their defaults."""

    hidden: int = Field(256, ge=1)
    """The width of each branch's code."""
    smoothing: float = Field(0.01, ge=0, lt=0.5)
    """The input holds this in place of 0, and 1 minus this in place of 1."""
    alpha: float = Field(0.5, ge=0, le=1)
    """The circRNA branch's share of the score and of the branch losses."""
    beta: float = Field(0.4, ge=0, le=1)
    """The weight of reconstruction in a branch's loss; the rest penalises open gates."""
    gamma: float = Field(0.05, ge=0, lt=1)
    """The weight of the score's own cross-entropy; the rest goes to the branch losses."""
    epochs: int = Field(500, ge=1)
    """The number of full-batch steps."""
    learning_rate: float = Field(1e-3, gt=0)
    """Adam's learning rate."""
    weight_decay: float = Field(1e-8, ge=0)
    """The L2 term that is added to the gradient."""
