"""The parameters of GMNN2CD."""

from pydantic import Field

from cdabench import Model


class Parameters(Model):
    """The settings that a user can change, with their defaults."""

    hidden: int = Field(256, ge=1)
    """The width of every hidden layer."""
    neighbours: int = Field(10, ge=1)
    """Two nodes are joined if each is among this many nearest to the other."""
    alpha: float = Field(0.8, ge=0, le=1)
    """The circRNA side's share of the score and of the losses."""
    dropout: float = Field(0.5, ge=0, lt=1)
    """The dropout rate on the input of every layer."""
    epochs: int = Field(500, ge=1)
    """The number of full-batch steps of each kind of network."""
    learning_rate: float = Field(0.01, gt=0)
    """Adam's learning rate."""
    weight_decay: float = Field(1e-5, ge=0)
    """The L2 term that is added to the gradient."""
