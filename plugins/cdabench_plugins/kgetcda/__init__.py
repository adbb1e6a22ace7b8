"""KGETCDA: a knowledge graph encoder with a Transformer."""

from numpy.random import Generator

from cdabench import Floats, Input, Model, Range, Size, TrainingView, hookimpl
from cdabench_plugins.kgetcda.parameters import KEY_WIDTH, VALUE_WIDTH, Parameters


class Kgetcda(Parameters):
    """A knowledge graph whose triples a Transformer scores, then a perceptron (KGETCDA).

    The training links and the side links, with their inverses, form a knowledge graph. Each
    propagation layer transforms the sum of an entity and its neighbours. Every epoch ranks each
    circRNA's linked diseases above its others, trains a Transformer layer on the two tokens of a
    head and a relation to find the tail, and reweights the graph by attention. The vectors are
    then frozen, and a perceptron with two hidden layers classifies pairs of them. Its negatives
    are drawn once, and avoid the diseases of the most similar circRNAs.

    The equations follow the authors' code, which does not run as published, so no output has
    been compared with theirs. Departures:

    - The similarity for the negatives is not published. Ours comes from the training links: with
      `semantics`, functional similarity where positive and GIP elsewhere; without, GIP alone.
      If the similar circRNAs rule out every disease, a circRNA avoids only its own.
    - The authors' network has over 65 million weights, and the default is far smaller, with fewer,
      larger steps. Their settings are `width=2048`, `layer_width=512`, `heads=16`,
      `feed_forward=512`, `epochs=100`, `learning_rate=0.0001`, `triple_batch=64` and
      `triple_steps=0`.

    Decisions on behaviour that looks unintended:

    - No loss involves the relation matrices of the attention, so they keep their random start.
      We leave them so, since the method has no loss that could train them.
    - The classifier's output layer is left out of the authors' optimiser. We train it.
    - Their ranking step keeps one disease per circRNA, and can draw its others as negatives.
      We use all of them as positives.
    - Their dropout stays on when vectors are exported and pairs are scored. We turn it off.

    Side links that come from the same records as the links restate them. Compare this model with
    `null-mirna-paths` before crediting it with skill.
    """

    name = "kgetcda"
    version = 2
    optional_inputs = ("lncrnas", "semantics")
    citation = (
        "Wu et al. KGETCDA: an efficient representation learning framework based on knowledge "
        "graph encoder from transformer for predicting circRNA-disease associations. Briefings in "
        "Bioinformatics 24(5):bbad292, 2023. doi:10.1093/bib/bbad292"
    )
    fidelity = "reconstructed"
    reduced = (
        "Its vectors have width 32, where its authors' have 2,048, and it takes far fewer steps."
    )
    quick = {"epochs": 2, "triple_steps": 1, "classifier_epochs": 2}
    search_space = {
        "learning_rate": Range(1e-4, 1e-2, log=True),
        "layers": Range(1, 4),
        "neighbours": Range(0, 20),
        "classifier_rate": Range(3e-4, 2e-2, log=True),
    }

    def used_inputs(self) -> tuple[Input, ...]:
        # Semantics serve only to find the similar circRNAs.
        return tuple(
            name for name in super().used_inputs() if self.neighbours or name != "semantics"
        )

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        from cdabench_plugins.kgetcda.network import fit_and_score

        return fit_and_score(self, view, rng)

    def memory(self, size: Size) -> int:
        transformer = 2 * self.width * (self.heads * (KEY_WIDTH + VALUE_WIDTH) + self.feed_forward)
        pairs = (1 + self.negatives) * size.links
        classifier = self.vector_width * (10 * self.vector_width + 7 * pairs)
        similarities = 8 * (size.groups**2 + 256 * size.circrnas)
        return super().memory(size) + 4 * (4 * transformer + classifier + similarities)


@hookimpl
def register_models() -> list[type[Model]]:
    return [Kgetcda]
