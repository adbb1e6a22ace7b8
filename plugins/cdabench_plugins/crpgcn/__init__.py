"""CRPGCN: a graph convolution on restart-walk features."""

from typing import Literal

from numpy.random import Generator
from pydantic import Field

from cdabench import Floats, Model, Published, Range, Size, TrainingView, hookimpl


class Crpgcn(Model):
    """One graph convolution on principal components of restart walks and links.

    A node's features are its sorted restart walk over its side's similarity, joined to its links
    and reduced by principal components. One convolution over the graph of similarities and links,
    plus a free vector for each node, gives an embedding, and a bilinear form scores a pair. The
    loss is a root-mean-square error on the links and on unknown pairs drawn anew in each epoch.

    The network, loss and defaults follow the authors' program, which we read but did not run,
    with these departures:

    - Features and negatives come from the training links. That program builds its features from
      the full matrix, and never draws a test link as a negative.
    - Both similarities are GIP kernels. That program loads two files that it cannot rebuild; the
      one for diseases is almost exactly the GIP kernel of the full matrix.
    - By our reading, that program truncates its graph to the identity by passing it as integers.
      We convolve over the graph as described; `graph=identity` gives the released behaviour.
    - Rows of features are divided by their signed sums, so we fix each component's sign, with
      its largest loading positive. Components of equal variance are still arbitrary, so scores
      can differ between linear-algebra libraries.
    """

    name = "crpgcn"
    version = 2
    citation = (
        "Ma, Kuang, Deng. CRPGCN: predicting circRNA-disease associations using graph "
        "convolutional network based on heterogeneous network. BMC Bioinformatics 22:551, 2021. "
        "doi:10.1186/s12859-021-04467-z"
    )
    fidelity = "authors' code"
    published = tuple(
        Published(
            {"auc": auc},
            data="CircR2Disease; the authors' code has 533 x 89 with 595 links",
            protocol=(
                f"{folds}-fold; in the authors' code, features come from the full matrix and the "
                "test negatives are the last epoch's training negatives"
            ),
        )
        for folds, auc in ((5, 0.9720), (10, 0.9722), (2, 0.9490))
    )
    quick = {"epochs": 5}
    search_space = {
        "hidden": (16, 32, 65, 128),
        "negatives": Range(1, 10),
        "learning_rate": Range(1e-3, 3e-2, log=True),
        "weight_decay": Range(1e-6, 1e-2, log=True),
    }

    graph: Literal["heterogeneous", "identity"] = "heterogeneous"
    """Convolve over the similarities and links, or not at all."""
    restart: float = Field(0.9, gt=0, lt=1)
    """The chance that a walk returns to its start at each step."""
    components: float = Field(0.8, gt=0, le=1)
    """The most components on each side, as a share of the number of circRNAs and diseases."""
    hidden: int = Field(65, ge=1)
    """The width of an embedding."""
    negatives: int = Field(5, ge=1)
    """The number of unknown pairs drawn for each link in each epoch."""
    epochs: int = Field(1000, ge=1)
    """The number of steps."""
    learning_rate: float = Field(0.01, gt=0)
    """Adam's learning rate."""
    weight_decay: float = Field(7e-5, ge=0)
    """The penalty on half the squared norm of all weights."""

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        from cdabench_plugins.crpgcn.network import fit

        return fit(self, view, rng)

    def memory(self, size: Size) -> int:
        nodes, rows = size.circrnas + size.diseases, size.groups + size.diseases
        features = 8 * rows * (4 * nodes + 5 * rows)
        return features + 25 * size.circrnas * size.diseases + 40 * self.hidden * nodes


@hookimpl
def register_models() -> list[type[Model]]:
    return [Crpgcn]
