"""CDA-SKAG: similarity kernel fusion and an attention-enhancing graph autoencoder."""

from numpy.random import Generator

from cdabench import Floats, Model, Published, Range, Size, TrainingView, hookimpl
from cdabench_plugins.cda_skag.parameters import Parameters


class CdaSkag(Parameters):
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
