"""The parameters of KGETCDA."""

from pydantic import Field

from cdabench_plugins.shared.knowledge_model import KnowledgeGraphModel

KEY_WIDTH = 32
VALUE_WIDTH = 50


class Parameters(KnowledgeGraphModel):
    """The settings that a user can change, with their defaults."""

    heads: int = Field(4, ge=1)
    """The Transformer's attention heads, each with keys of width 32 and values of width 50."""
    feed_forward: int = Field(64, ge=1)
    """The hidden width of the Transformer's feed-forward block."""
    negatives: int = Field(8, ge=1)
    """Unknown pairs of the same circRNA, drawn once for each link to train the classifier."""
    neighbours: int = Field(10, ge=0)
    """A circRNA's negatives avoid the diseases of this many most similar other circRNAs."""
    classifier_epochs: int = Field(65, ge=1)
    """Full-batch steps of the classifier. The last weights are used."""
    classifier_rate: float = Field(9e-4, gt=0, le=1)
    """Adam's learning rate for the classifier."""
    classifier_dropout: float = Field(0.04, ge=0, lt=1)
    """Dropout after each hidden layer of the classifier."""
    classifier_decay: float = Field(1e-7, ge=0)
    """Weight decay on the classifier's first layer."""
