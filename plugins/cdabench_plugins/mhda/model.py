"""MHDA's parameters and description."""

from typing import Literal, Self

from numpy.random import Generator
from pydantic import Field, model_validator

from cdabench import Floats, Input, Kind, Model, Published, Range, Size, TrainingView
from cdabench_plugins.shared.options import refuse_unused


class Mhda(Model):
    """Multi-view heterogeneous dual-stream graph autoencoder.

    Each side has three graphs: Jaccard, cosine and integrated similarity. Graph attention encodes
    the rows of the Jaccard similarity on each, and a second attention fuses the three views per
    node. A heterogeneous layer then gates between neighbours of the same type and linked nodes of
    the other. The decoder gates between the product and the concatenation of two embeddings. The
    loss is smoothed cross-entropy plus a contrastive term. Scores are logits.

    This follows the paper's equations 1 to 24 and the settings of its section 2.6. We have not
    seen the authors' code. Seeds come from the run, in place of the paper's 42 to 46.

    ## What the paper leaves open

    We compared alternatives by their mean validation AUC over five folds of `demo`, where the
    defaults reach 0.788. Only normalisation moved it by more than 0.01, so the other defaults are
    the simplest choices. Points with no alternative listed were not compared.

    | Point | Default | Alternatives, with validation AUC |
    |---|---|---|
    | Edges | a self-loop and the 10 nearest nodes | `neighbours` 5: 0.787, 20: 0.781 |
    | Least similarity of an edge | above 0 (`threshold`) | |
    | Edge weights | the similarity, after the softmax | `weighted_edges=false`: 0.787 |
    | Attention heads | 1 | `heads=4`: 0.789 |
    | Normalisation | after the fusion and after the gate | `normalisation=none`: 0.639 |
    | View attention | ELU, then a tanh layer of 28 (`fusion_hidden`) | |
    | Cross-type attention | additive, as in GAT | `cross_attention` dot: 0.788, mean: 0.787 |
    | Streams | one ReLU layer each | `stream_layers=2`: 0.797 |
    | L2 penalty | on all parameters | `regularised=weights`: 0.788 |

    - Without edge weights, the Jaccard and cosine graphs of a sparse matrix are often the same.
    - Without normalisation the network underfits `circr2disease`: its training AUC after the last
      epoch is 0.79, against 1.00 with it.
    - Every node that ties with the tenth nearest is a neighbour, so identical circRNAs are treated
      alike.
    - The heterogeneous layer's same-type graph is the union of the views' graphs. Both types share
      its attention weights, once equation 15 has put them in one space. A node without a link gets
      only the bias as its cross-type message.
    - Dropout acts in the decoder alone, on each pair separately, after every hidden layer. A
      decoder without one drops entries of the two embeddings.
    - The negatives of the contrastive loss are those of the minibatch.

    ## The ablations

    The paper only names most variants, so these are our readings.

    | Figure | Parameter | Reading |
    |---|---|---|
    | 3 | `circrna_similarity`, `disease_similarity` | replace the integrated view of that side |
    | 4 | `views` | that graph alone, in the heterogeneous layer too; the features stay |
    | 4 | `fusion=mean` | equal weights for the views |
    | 5 | `gate=none` | the fused views go straight to the decoder |
    | 5 | `gate=fixed` | both gates equal `alpha` |
    | 6A | `decoder=original-dual-stream` | both streams are concatenated, with no gate |
    | 6A | `decoder=mlp` | the concatenation stream alone |
    | 6A | `decoder=bilinear` | a bilinear form of the two embeddings |
    | 6A | `decoder=euclidean` | a learnt radius minus the distance between the embeddings |
    | 6B | `classifier=mlp` | equation 22 |
    | 6B | `classifier=fm` | a factorisation machine on the fused vector |
    | 6B | `classifier=euclidean` | the fused vector's distances to two learnt prototypes |
    | 6B | `classifier=bilinear` | a bilinear form of the two gated streams |
    | 6B | `classifier=svm` | train with `mlp`, then fit an RBF SVM to the fused training vectors |
    | 6B | `classifier=knn` | the same with nearest neighbours; scores are shares of the vote |

    ## Speed

    circRNAs with the same links have the same features and neighbours, and no dropout tells them
    apart. So we compute each such group once, which gives the scores and gradients of one node per
    circRNA. `benchmarks/mhda.py` times this against that plain form on DGL's layers.

    Every step encodes the whole graph. On a large dataset, a larger `batch_size` therefore
    shortens a fit almost in proportion.
    """

    name = "mhda"
    inputs = ("semantics",)
    citation = (
        "A Multi-View Heterogeneous Dual-Stream Graph Autoencoder for Predicting "
        "circRNA-Disease Associations"
    )
    fidelity = "paper"
    published = (
        Published(
            metrics={
                "auc": 0.9633,
                "aupr": 0.9599,
                "f1": 0.9179,
                "precision": 0.8764,
                "recall": 0.9654,
                "accuracy": 0.9134,
            },
            data="CircR2Disease, 561 x 100, 607 links",
            protocol="5-fold, 1:1 sampled negatives, 20% for validation, similarities per fold",
            dataset="circr2disease",
            as_5fold=True,
        ),
    )
    quick = {"epochs": 3}
    search_space = {
        "learning_rate": Range(1e-4, 1e-2, log=True),
        "dropout": Range(0.0, 0.6),
        "neighbours": Range(3, 50, log=True),
        "hidden": [16, 28, 64],
        "heads": [1, 2, 4],
        "contrastive_weight": Range(1e-3, 1.0, log=True),
        "l2": Range(1e-6, 1e-2, log=True),
    }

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

    neighbours: int = Field(10, ge=1)
    """Each node attends to this many most similar nodes, and to all that tie with the last."""
    threshold: float = Field(0.0, ge=0, lt=1)
    """An edge needs a similarity above this."""
    weighted_edges: bool = True
    """Whether each message is multiplied by the similarity of its two ends."""
    heads: int = Field(1, ge=1)
    """Attention heads, which share the hidden width between them."""
    normalisation: Literal["layer", "none"] = "layer"
    """Layer normalisation after the fusion of views and after the gate, or none."""
    fusion_hidden: int = Field(28, ge=1)
    """The hidden width of the network that weighs the views."""
    cross_attention: Literal["additive", "dot", "mean"] = "additive"
    """How linked nodes of the other type are weighed: as in GAT, by dot product, or alike."""
    stream_layers: int = Field(1, ge=1)
    """The layers in each of the decoder's streams."""
    regularised: Literal["all", "weights"] = "all"
    """What the L2 penalty covers; `weights` spares biases, normalisation and the gate."""

    hidden: int = Field(28, ge=2)
    """The width of every representation."""
    dropout: float = Field(0.42, ge=0, lt=1)
    """The dropout rate in the decoder."""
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
        if self.hidden % self.heads:
            raise ValueError(f"heads = {self.heads} must divide hidden = {self.hidden}")
        no_third_view = self.views in ("jaccard", "cosine")
        # A setting, whether it switches a part off, and the parameters of that part.
        for cause, is_off, parameters in (
            ("views", no_third_view, ["circrna_similarity", "disease_similarity"]),
            ("views", self.views != "all", ["fusion", "fusion_hidden"]),
            ("fusion", self.fusion == "mean", ["fusion_hidden"]),
            ("gate", self.gate != "fixed", ["alpha"]),
            ("gate", self.gate == "none", ["cross_attention"]),
            ("alpha", self.alpha == 1, ["cross_attention"]),
            ("decoder", self.decoder != "dual-stream", ["classifier"]),
            ("decoder", self.decoder in ("bilinear", "euclidean"), ["stream_layers"]),
            ("classifier", self.classifier != "knn", ["knn_neighbours"]),
            ("l2", self.l2 == 0, ["regularised"]),
            ("decay", self.decay == 1, ["decay_every"]),
        ):
            if is_off:
                refuse_unused(self, cause, *parameters)
        return self

    def similarities(self, third: Kind) -> tuple[Kind, ...]:
        """The similarities behind the views of one side, whose third view is ``third``."""
        kinds: dict[str, Kind] = {"jaccard": "jaccard", "cosine": "cosine", "integrated": third}
        return tuple(kind for view, kind in kinds.items() if self.views in ("all", view))

    def used_inputs(self) -> tuple[Input, ...]:
        thirds = self.circrna_similarity, self.disease_similarity
        kinds = {kind for third in thirds for kind in self.similarities(third)}
        return () if kinds <= {"jaccard", "cosine", "gip"} else self.inputs

    def memory(self, size: Size) -> int:
        # Five similarities stay cached, and computing one takes up to two more of their size.
        similarities = 7 * 8 * (size.groups**2 + size.diseases**2)
        scores = 4 * (size.circrnas + size.groups) * size.diseases
        # The first layer's weights, gradient, two moments and best copy, for three views.
        weights = 5 * 4 * 3 * self.hidden * (size.circrnas + size.diseases)
        # Four graphs, which ties make a few times denser than `neighbours` alone.
        edges = 4 * sum(n * min(n, 4 * self.neighbours) for n in (size.groups, size.diseases))
        return similarities + scores + weights + 100 * self.heads * edges

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        from cdabench_plugins.mhda.encoder import Encoder
        from cdabench_plugins.mhda.fitting import fit, score_all
        from cdabench_plugins.mhda.network import Network
        from cdabench_plugins.shared.training import seeded

        with seeded(view, rng) as device:
            network = Network(Encoder(view, self), view.circrnas.group, self).to(device)
            fit(network, view)
            return score_all(network, view)
