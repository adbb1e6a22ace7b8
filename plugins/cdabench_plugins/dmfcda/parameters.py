"""The parameters of DMFCDA."""

from pydantic import Field

from cdabench import Model


class Parameters(Model):
    """The settings that a user can change, with their defaults."""

    width: int = Field(16, ge=1)
    """The layers of each tower have three, two and one times this many units."""
    joint_width: int = Field(16, ge=1)
    """Units in the layer that joins the towers."""
    dropout: float = Field(0.05, ge=0, lt=1)
    """Dropout after each tower layer."""
    penalty: float = Field(1e-3, ge=0)
    """Multiplies the mean, over the eight layers, of half the sum of squared weights."""
    epochs: int = Field(30, ge=1)
    """Passes over the training pairs. The last weights are used."""
    batch_size: int = Field(32, ge=1)
    """Pairs in each step."""
    learning_rate: float = Field(5e-4, gt=0, le=1)
    """Adam's learning rate."""
