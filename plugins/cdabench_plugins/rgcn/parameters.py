"""The parameters of the R-GCN."""

from pydantic import Field

from cdabench import Model


class Parameters(Model):
    """The settings that a user can change, with their defaults."""

    hidden: int = Field(32, ge=1)
    """The width of the embeddings and of every layer."""
    layers: int = Field(2, ge=1)
    """Graph convolutions."""
    edge_dropout: float = Field(0.4, gt=0, lt=1)
    """The share of training links that each epoch hides from the graph and fits."""
    side_links: bool = True
    """Whether miRNA and lncRNA links join the graph where the dataset has them."""
    epochs: int = Field(100, ge=1)
    """Steps of Adam."""
    learning_rate: float = Field(0.01, gt=0)
    """Adam's learning rate."""
    l2: float = Field(1e-3, ge=0)
    """The weight of half the squared norm of the parameters."""
    validate_every: int = Field(5, ge=1)
    """Epochs between two validations. The network with the best validation AUC is kept."""
