"""CDA-SKAG: similarity kernel fusion and an attention-enhancing graph autoencoder."""

from typing import Literal, Self

from numpy.random import Generator
from pydantic import Field, model_validator

from cdabench import Floats, Model, Published, Range, Size, TrainingView, hookimpl
from cdabench_plugins.shared.options import refuse_unused


class CdaSkag(Model):
    """Graph autoencoders with an attention layer, on similarities joined by kernel fusion.

    Each side fuses its GIP kernel with its functional (circRNAs) or semantic (diseases)
    similarity into a graph. A tanh graph convolution encodes the links, an attention layer moves
    each embedding towards its neighbours', and a second convolution decodes the links again. The
    loss is a cross-entropy that weighs links more than unknown pairs. The score is a weighted
    mean of the two sides' outputs after the last epoch.

    The paper's ablations are parameters:

    | In the paper | Parameters |
    |---|---|
    | Table 2 | `layers` = 1, 2, 3 |
    | Table 3 | `attention_rounds` (K) = 1, 2, 3, 4 |
    | Figure 4 | `positive_weight` = 1 to 12 |
    | Table 4 | `fusion` = `kernel`, `filling`, `linear` |
    | Figure 5 | `attention=false` with `positive_weight=1`; `positive_weight=1`; the defaults |

    We had the paper's prose but not its equations or tables, and found no code. The fusion follows
    MDA-SKF, and the attention layer follows GCNMDA. These choices are ours:

    - The defaults of `neighbours`, `hidden`, `own_weight`, `neighbour_weight` and `delta`, Glorot
      weights without biases, and equal weights in the `linear` fusion.
    - The fused graph is made symmetric, and gets no extra self-loops.
    - Each side has its own loss. The attention layer's objective only motivates its update.
    - The loss weights are fixed, as in the paper's experiments. Its method section calls them
      learnable, but free weights would shrink to 0.
    - `layers` deepens both the encoder and the decoder.
    - A circRNA without a training link has functional similarity 0, also with itself.
    - Similarities come from the training links. The paper does not say which links it used.
    """

    name = "cda-skag"
    version = 2
    inputs = ("semantics",)
    citation = (
        "Wang, Han, Li, Duan, Liu, Cheng. CDA-SKAG: Predicting circRNA-disease associations using "
        "similarity kernel fusion and an attention-enhancing graph autoencoder. Mathematical "
        "Biosciences and Engineering 20(5):7957-7980, 2023. doi:10.3934/mbe.2023345"
    )
    fidelity = "reconstructed"
    published = (
        Published(
            {"mcc": 0.8525},
            data="CircR2Disease, 585 x 88 with 650 links",
            protocol=(
                "5-fold; the text does not say what is held out, which pairs are scored, or "
                "whether similarities are rebuilt in each fold"
            ),
            dataset="circr2disease-585",
        ),
    )
    quick = {"epochs": 5, "hidden": 16}
    search_space = {
        "hidden": (64, 128, 256),
        "layers": Range(1, 3),
        "positive_weight": Range(1.0, 12.0),
        "delta": Range(0.1, 0.9),
        "learning_rate": Range(1e-4, 1e-2, log=True),
    }

    fusion: Literal["kernel", "filling", "linear"] = "kernel"
    """Similarity kernel fusion; GIP where the other similarity is 0; or the mean of the two."""
    neighbours: int = Field(36, ge=1)
    """The size of a neighbourhood in kernel fusion."""
    fusion_alpha: float = Field(0.1, gt=0, lt=1)
    """The share of a kernel that diffuses in each round of kernel fusion."""
    fusion_rounds: int = Field(11, ge=1)
    """The number of rounds of kernel fusion."""
    layers: int = Field(1, ge=1)
    """The number of convolutions in the encoder, and in the decoder."""
    hidden: int = Field(256, ge=1)
    """The width of an embedding."""
    attention: bool = True
    """Whether the attention layer is used."""
    attention_rounds: int = Field(2, ge=1)
    """The paper's K. Embeddings are updated K - 1 times, so 1 leaves them as they are."""
    own_weight: float = Field(50.0, ge=0)
    """The paper's beta: the weight of a node's own embedding in an update."""
    neighbour_weight: float = Field(1.0, gt=0)
    """The paper's gamma: the weight of its neighbours' embeddings."""
    positive_weight: float = Field(5.0, gt=0)
    """The weight of a link in the loss; an unknown pair has 1."""
    delta: float = Field(0.5, gt=0, lt=1)
    """The circRNA side's share of the score and of the loss."""
    dropout: float = Field(0.5, ge=0, lt=1)
    """The dropout rate on the input of every convolution."""
    epochs: int = Field(1200, ge=1)
    """The number of full-batch steps."""
    learning_rate: float = Field(1e-3, gt=0)
    """Adam's learning rate."""
    weight_decay: float = Field(1e-5, ge=0)
    """The L2 term that is added to the gradient."""

    @model_validator(mode="after")
    def _every_option_has_an_effect(self) -> Self:
        if self.fusion != "kernel":
            refuse_unused(self, "fusion", "neighbours", "fusion_alpha", "fusion_rounds")
        if not self.attention:
            refuse_unused(self, "attention", "attention_rounds", "own_weight", "neighbour_weight")
        if self.attention_rounds == 1:
            refuse_unused(self, "attention_rounds", "own_weight", "neighbour_weight")
        return self

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        from cdabench_plugins.cda_skag.network import fit

        return fit(self, view, rng)

    def memory(self, size: Size) -> int:
        nodes = size.circrnas + size.diseases
        fusion = 8 * (12 * (size.groups**2 + size.diseases**2) + 3 * size.groups * size.circrnas)
        layers = self.hidden * (12 * nodes + 20 * self.layers * self.hidden)
        return fusion + 4 * (layers + 8 * size.circrnas * size.diseases)


@hookimpl
def register_models() -> list[type[Model]]:
    return [CdaSkag]
