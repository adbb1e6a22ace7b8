"""The parameters of KGANCDA."""

from pydantic import Field

from cdabench_plugins.shared.knowledge_model import KnowledgeGraphModel


class Parameters(KnowledgeGraphModel):
    """The settings that a user can change, with their defaults."""

    negatives: int = Field(4, ge=1)
    """Unknown pairs of the same circRNA, drawn for each link in each epoch of the classifier."""
    classifier_epochs: int = Field(60, ge=1)
    """Epochs of the classifier. The last weights are used."""
    classifier_batch: int = Field(50, ge=1)
    """Pairs in each step of the classifier."""
    classifier_rate: float = Field(1e-3, gt=0, le=1)
    """Adam's learning rate for the classifier."""
    classifier_dropout: float = Field(0.4, ge=0, lt=1)
    """Dropout after each hidden layer of the classifier."""
    classifier_penalty: float = Field(1e-4, ge=0)
    """Multiplies the sum of squared weights of the classifier's hidden layers."""
