"""The parameters of MHDA."""

from typing import Literal, Self

from pydantic import Field, model_validator

from cdabench import Kind, Model
from cdabench_plugins.shared.options import refuse_unused


class Parameters(Model):
    """The settings that a user can change, with their defaults."""

    circrna_similarity: Literal["integrated", "gip", "functional"] = "integrated"
    """The circRNAs' third view: I_CIRC, C_GIP or CFS of Figure 3."""
    disease_similarity: Literal["integrated", "gip", "semantic"] = "integrated"
    """The diseases' third view: I_DISE, D_GIP or D_SH of Figure 3."""
    views: Literal["all", "jaccard", "cosine", "integrated"] = "all"
    """All three views, or a single one (Figure 4)."""
    fusion: Literal["attention", "mean"] = "attention"
    """How the views are fused (Figure 4)."""
    gate: Literal["adaptive", "fixed", "none"] = "adaptive"
    """The gate of the heterogeneous layer; `none` removes the layer (Figure 5)."""
    alpha: float = Field(0.5, ge=0, le=1)
    """The fixed gate's share of same-type information."""
    decoder: Literal["dual-stream", "original-dual-stream", "mlp", "bilinear", "euclidean"] = (
        "dual-stream"
    )
    """The decoder (Figure 6A); `dual-stream` is the paper's optimised one."""
    classifier: Literal["mlp", "svm", "knn", "fm", "euclidean", "bilinear"] = "mlp"
    """The classifier inside the dual-stream decoder (Figure 6B)."""
    knn_neighbours: int = Field(15, ge=1)
    """The training pairs that vote in the `knn` classifier."""

    neighbours: int | None = Field(None, ge=1)
    """Keep only each node's most similar nodes, this many and all that tie with the last."""
    threshold: float = Field(0.0, ge=0, lt=1)
    """An edge needs a similarity above this."""
    weighted_edges: bool = False
    """Whether each message is multiplied by the similarity of its two ends."""

    hidden: int = Field(28, ge=2)
    """The width of the embeddings. The decoder narrows to half of it."""
    dropout: float = Field(0.42, ge=0, lt=1)
    """The dropout rate in the decoder."""
    attention_dropout: float = Field(0.42, ge=0, lt=1)
    """The dropout rate on the edges of every attention layer."""
    epochs: int = Field(130, ge=1)
    """Passes over the training pairs."""
    batch_size: int = Field(512, ge=1)
    """Training pairs in each step."""
    learning_rate: float = Field(2.8e-4, gt=0)
    """Adam's first learning rate."""
    decay: float = Field(0.95, gt=0, le=1)
    """The factor on the learning rate after every `decay_every` epochs."""
    decay_every: int = Field(15, ge=1)
    """Epochs between two cuts of the learning rate."""
    validate_every: int = Field(10, ge=1)
    """Epochs between two validations. The network with the best validation AUC is kept."""
    patience: int = Field(15, ge=1)
    """Training stops after this many validations without a better AUC."""
    label_smoothing: float = Field(0.15, ge=0, lt=1)
    """Targets move this share of the way to one half."""
    contrastive_weight: float = Field(0.018, ge=0)
    """The weight of the contrastive loss (equation 23)."""
    l2: float = Field(1.5e-4, ge=0)
    """The weight of half the squared norm of the parameters (equation 24)."""

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        no_third_view = self.views in ("jaccard", "cosine")
        # A setting, whether it switches a part off, and the parameters of that part.
        for cause, is_off, parameters in (
            ("views", no_third_view, ["circrna_similarity", "disease_similarity"]),
            ("views", self.views != "all", ["fusion"]),
            ("gate", self.gate != "fixed", ["alpha"]),
            ("decoder", self.decoder != "dual-stream", ["classifier"]),
            ("classifier", self.classifier != "knn", ["knn_neighbours"]),
            ("decay", self.decay == 1, ["decay_every"]),
        ):
            if is_off:
                refuse_unused(self, cause, *parameters)
        return self

    @property
    def uses_values(self) -> bool:
        """Whether more of a similarity matters than where it is positive."""
        return bool(self.neighbours or self.threshold or self.weighted_edges)

    def similarities(self, third: Kind) -> tuple[Kind, ...]:
        """The similarities behind the views of one side, whose third view is ``third``."""
        kinds: dict[str, Kind] = {"jaccard": "jaccard", "cosine": "cosine", "integrated": third}
        return tuple(kind for view, kind in kinds.items() if self.views in ("all", view))
