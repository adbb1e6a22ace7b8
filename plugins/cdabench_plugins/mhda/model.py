"""The MHDA model and its description."""

from numpy.random import Generator

from cdabench import Floats, Input, Published, Range, Size, TrainingView
from cdabench_plugins.mhda.parameters import Parameters


class Mhda(Parameters):
    """Multi-view heterogeneous dual-stream graph autoencoder.

    Each side has three graphs, or views: Jaccard, cosine and integrated similarity. Graph attention
    encodes the rows of the Jaccard similarity on each, and a second attention fuses the views per
    node. A heterogeneous layer then gates between neighbours of the same type and linked nodes of
    the other. The decoder gates between the product and the concatenation of two embeddings. The
    loss is smoothed cross-entropy plus a contrastive term. Scores are logits.

    The defaults are the network and training of the authors' program, yhzhou165-netizen/MHDA at
    commits 9da55e9 and 2f31b5f. Seeds come from the run, and thresholds from the harness.

    ## Where the program and the paper differ

    We follow the program.

    - **Similarities are only masks.** Two nodes are neighbours if their similarity is positive, and
      its value is never used. The Jaccard and cosine views thus have one graph. The integrated
      view joins all nodes, because GIP is never zero. So MeSH and functional similarity move no
      score, and the model needs no side input.
    - The decoder has one more ReLU layer after its gate, and one more scalar in the gate.
    - Dropout also acts on each edge of each attention layer.
    - The L2 penalty covers every parameter, biases and gates included.

    `neighbours`, `threshold` and `weighted_edges` are our own additions, and are off by default.
    Any of them makes the values of the similarities count, and the integrated view then needs
    `semantics`.

    ## The ablations

    The authors' program has `fusion=mean`, the Jaccard view alone, `gate=none` and `decoder=mlp`.
    The paper only names the other variants, so those are our readings.

    | Figure | Parameter | Reading |
    |---|---|---|
    | 3 | `circrna_similarity`, `disease_similarity` | replace the integrated view of that side |
    | 4 | `views` | that view alone, with no fusion; the heterogeneous layer keeps its graphs |
    | 4 | `fusion=mean` | equal weights for the views |
    | 5 | `gate=none` | the fused views go straight to the decoder |
    | 5 | `gate=fixed` | both gates equal `alpha` |
    | 6A | `decoder=original-dual-stream` | both streams are concatenated, with no gate |
    | 6A | `decoder=mlp` | a perceptron on the concatenation alone |
    | 6A | `decoder=bilinear` | a bilinear form of the two embeddings |
    | 6A | `decoder=euclidean` | a learnt radius minus the distance between the embeddings |
    | 6B | `classifier=mlp` | the authors' last two layers |
    | 6B | `classifier=fm` | a factorisation machine on the fused vector |
    | 6B | `classifier=euclidean` | the fused vector's distances to two learnt prototypes |
    | 6B | `classifier=bilinear` | a bilinear form of the two gated streams |
    | 6B | `classifier=svm` | train with `mlp`, then fit an RBF SVM to the fused training vectors |
    | 6B | `classifier=knn` | the same with nearest neighbours; scores are shares of the vote |

    Since graphs are masks, some variants are one model: the four pairings of `gip` and
    `integrated` in Figure 3, and `views=jaccard` and `views=cosine` in Figure 4.

    ## Large data

    Every step encodes the whole graph, so a larger `batch_size` shortens a fit almost in
    proportion. `attention_dropout=0` lets all circRNAs with the same links be computed once, which
    saves much time and memory, but is no longer the authors' training.
    """

    name = "mhda"
    version = 2
    inputs = ("semantics",)
    citation = (
        "Zhao, Wang, You, Yu. A Multi-View Heterogeneous Dual-Stream Graph Autoencoder for "
        "Predicting circRNA-Disease Associations. Authors as in the README of "
        "github.com/yhzhou165-netizen/MHDA at ff0aa43; we found no journal, year or DOI."
    )
    fidelity = "authors' code"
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
        "attention_dropout": Range(0.0, 0.6),
        "hidden": [16, 28, 64],
        "contrastive_weight": Range(1e-3, 1.0, log=True),
        "l2": Range(1e-6, 1e-2, log=True),
    }

    def used_inputs(self) -> tuple[Input, ...]:
        thirds = self.circrna_similarity, self.disease_similarity
        kinds = {kind for third in thirds for kind in self.similarities(third)}
        semantic = {"functional", "semantic", *(["integrated"] if self.uses_values else [])}
        return self.inputs if kinds & semantic else ()

    def memory(self, size: Size) -> int:
        squares = size.groups**2 + size.diseases**2
        # The cached similarities and their temporaries, or one step's dense attention.
        dense = squares * (120 if self.uses_values and not self.neighbours else 40)
        if self.attention_dropout:
            dense += 20 * size.circrnas * size.groups
        scores = 4 * (size.circrnas + size.groups) * size.diseases
        # The first layer's weights, gradient, two moments and best copy, for three views.
        weights = 5 * 4 * 3 * self.hidden * (size.circrnas + size.diseases)
        return dense + scores + weights

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        from cdabench_plugins.mhda.encoder import Encoder
        from cdabench_plugins.mhda.fitting import fit, score_all
        from cdabench_plugins.mhda.network import Network
        from cdabench_plugins.shared.training import seeded, with_chosen_epochs

        def fitted(seen: TrainingView, epochs: int) -> tuple[Network, int]:
            network = Network(Encoder(seen, self, rng, device), self, rng).to(device)
            return network, fit(network, seen, rng, epochs)

        with seeded(view, rng) as device:
            return score_all(with_chosen_epochs(view, self.epochs, fitted), view)
