"""A relational graph convolutional network."""

from numpy.random import Generator

from cdabench import Floats, Input, Model, Range, Size, TrainingView, hookimpl
from cdabench_plugins.rgcn.parameters import Parameters


class Rgcn(Parameters):
    """Relational graph convolution on a graph with miRNAs and lncRNAs, with a DistMult decoder.

    Every node starts from a learnt embedding. Each layer adds a linear map of the node itself to
    one mean of linearly mapped neighbours per relation. The relations are the training links and,
    where the dataset has them, the miRNA and lncRNA links, each in both directions. Scores are
    DistMult logits, trained by cross-entropy on the training links and the sampled negatives.

    It uses no similarity. A test holds its layer to DGL's `HeteroGraphConv`.

    ## Departures from the paper

    The paper is about knowledge graphs and gives no figure for circRNAs.

    - There are at most ten relations, so their weights are not decomposed.
    - Edge dropout acts on the circRNA-disease links alone. Each epoch hides a random share of
      them from the graph and fits just those, with as many negatives. A link that is being scored
      is thus absent from the graph, as a test link is.
    - The width, learning rate and epochs are conventional values, checked on `demo` and not tuned.
    """

    name = "rgcn"
    version = 1
    optional_inputs = ("mirnas", "lncrnas")
    citation = (
        "Schlichtkrull et al. Modeling Relational Data with Graph Convolutional Networks. ESWC, "
        "LNCS 10843:593-607, 2018. doi:10.1007/978-3-319-93417-4_38"
    )
    fidelity = "reconstructed"
    quick = {"epochs": 3}
    search_space = {
        "hidden": [16, 32, 64],
        "layers": Range(1, 3),
        "edge_dropout": Range(0.1, 0.7),
        "learning_rate": Range(1e-3, 3e-2, log=True),
        "l2": Range(1e-6, 1e-2, log=True),
    }

    def used_inputs(self) -> tuple[Input, ...]:
        return self.optional_inputs if self.side_links else ()

    def memory(self, size: Size) -> int:
        # About a dozen arrays per layer hold one row per node, with gradients and moments.
        rows = 12 * (self.layers + 1) * (size.circrnas + size.diseases) + 8 * size.links
        return 4 * (size.circrnas * size.diseases + rows * self.hidden)

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        from cdabench_plugins.rgcn.network import fit_and_score

        return fit_and_score(self, view, rng)


@hookimpl
def register_models() -> list[type[Model]]:
    return [Rgcn]
