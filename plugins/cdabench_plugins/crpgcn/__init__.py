"""CRPGCN: a graph convolution on restart-walk features."""

from numpy.random import Generator

from cdabench import Floats, Model, Published, Range, Size, TrainingView, hookimpl
from cdabench_plugins.crpgcn.parameters import Parameters


class Crpgcn(Parameters):
    """Embeddings from principal components of restart walks and links, with a bilinear decoder.

    A node's features are its sorted restart walk over its side's similarity, joined to its links
    and reduced by principal components. One layer on these features, plus a free vector for each
    node, gives an embedding, and a bilinear form scores a pair. The loss is a root-mean-square
    error on the links and on unknown pairs drawn anew in each epoch.

    The authors' program builds a graph of similarities and links for that layer, but passes it to
    the network as integers. When we ran it, the network received the identity matrix, so no node
    used its neighbours. Our default does the same. `graph=heterogeneous` convolves over the graph.

    The network, loss and other defaults follow that program too, with these departures:

    - Features and negatives come from the training links. That program builds its features from
      the full matrix, and never draws a test link as a negative.
    - Both similarities are GIP kernels. That program loads two files that it cannot rebuild; the
      one for diseases is almost exactly the GIP kernel of the full matrix.
    - Rows of features are divided by their signed sums, so we fix each component's sign, with
      its largest loading positive. Components of equal variance are still arbitrary, so scores
      can differ between linear-algebra libraries.

    On sparse data the scores depend mostly on the random draws. On a fold of `circr2disease`, the
    scores of two seeds have a rank correlation of 0.05.
    """

    name = "crpgcn"
    version = 3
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
