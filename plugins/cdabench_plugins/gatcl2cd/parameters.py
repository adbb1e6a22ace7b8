"""The parameters of GATCL2CD."""

from pydantic import Field

from cdabench import Model

FILTER_WIDTHS = (1, 4, 16, 32)
FILTERS = 6


class Parameters(Model):
    """The settings that a user can change, with their defaults."""

    heads: int = Field(4, ge=1)
    """Attention heads."""
    width: int = Field(32, ge=max(FILTER_WIDTHS))
    """The width of the node features and of each head; at least that of the widest filter."""
    threshold: float = Field(0.5, ge=0, le=0.99)
    """Two circRNAs, or two diseases, are joined if their similarity is above this."""
    negative_slope: float = Field(0.3, ge=0, lt=1)
    """The slope of the attention's LeakyReLU below zero."""
    dropout: float = Field(0.1, ge=0, lt=1)
    """Dropout on node features, attention weights and the hidden layers."""
    negatives: int = Field(1, ge=1)
    """Unknown pairs drawn for each training link in each epoch."""
    epochs: int = Field(100, ge=1)
    """Steps of Adam. The last weights are used."""
    learning_rate: float = Field(1e-4, gt=0, le=1)
    """Adam's learning rate."""
    weight_decay: float = Field(1e-7, ge=0)
    """The L2 penalty on all parameters."""

    @property
    def features(self) -> int:
        """The number of filter outputs of one node."""
        return FILTERS * sum(self.width - span + 1 for span in FILTER_WIDTHS)
