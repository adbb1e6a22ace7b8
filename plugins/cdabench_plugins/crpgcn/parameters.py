"""The parameters of CRPGCN."""

from typing import Literal

from pydantic import Field

from cdabench import Model


class Parameters(Model):
    """The settings that a user can change, with their defaults."""

    graph: Literal["identity", "heterogeneous"] = "identity"
    """No convolution, as in the authors' program, or one over the similarities and links."""
    restart: float = Field(0.9, gt=0, lt=1)
    """The chance that a walk returns to its start at each step."""
    components: float = Field(0.8, gt=0, le=1)
    """The most components on each side, as a share of the number of circRNAs and diseases."""
    hidden: int = Field(65, ge=1)
    """The width of an embedding."""
    negatives: int = Field(5, ge=1)
    """The number of unknown pairs drawn for each link in each epoch."""
    epochs: int = Field(1000, ge=1)
    """The number of steps."""
    learning_rate: float = Field(0.01, gt=0)
    """Adam's learning rate."""
    weight_decay: float = Field(7e-5, ge=0)
    """The penalty on half the squared norm of all weights."""
