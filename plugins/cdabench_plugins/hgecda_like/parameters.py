"""The parameters of the HGECDA-like model."""

from pydantic import Field

from cdabench import Model


class Parameters(Model):
    """The settings that a user can change, with their defaults."""

    width: int = Field(64, ge=2)
    """The width of the vectors and of the Transformer blocks. The perceptron has half of it."""
    walks: int = Field(10, ge=1)
    """Walks of each pattern from each node that can start it."""
    embedding_epochs: int = Field(5, ge=1)
    """The skip-gram's passes over the walks."""
    embedding_batch: int = Field(512, ge=1)
    """Walks in each step of the skip-gram."""
    embedding_rate: float = Field(1e-2, gt=0, le=1)
    """The peak of Adam's learning rate for the skip-gram."""
    embedding_decay: float = Field(1e-4, ge=0)
    """Weight decay on the skip-gram's vectors."""
    dropout: float = Field(0.3, ge=0, lt=1)
    """Dropout in the Transformer blocks."""
    epochs: int = Field(30, ge=1)
    """Epochs of the classifier. The one with the best validation AUC is used."""
    batch_size: int = Field(32, ge=1)
    """Pairs in each step of the classifier."""
    learning_rate: float = Field(2e-3, gt=0, le=1)
    """Adam's learning rate for the classifier, halved at the start of every tenth epoch."""
