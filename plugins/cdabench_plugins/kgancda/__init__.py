"""KGANCDA: a knowledge graph attention network."""

from numpy.random import Generator

from cdabench import Floats, Model, Range, Size, TrainingView, hookimpl
from cdabench_plugins.kgancda.parameters import Parameters


class Kgancda(Parameters):
    """Attentive propagation on a graph with miRNAs and lncRNAs, then a perceptron (KGANCDA).

    The training links and the side links, with their inverses, form a knowledge graph. Each
    propagation layer adds a transform of an entity's sum with its neighbours to a transform of
    their product. Every epoch ranks each circRNA's linked diseases above its others, fits the
    triples by translation distance (TransR), and reweights the graph by attention. The vectors
    are then frozen, and a perceptron with two hidden layers classifies pairs of them.

    The authors' code lacks its settings and its data loader. Widths, rates and penalties are
    inferred from it. The inverse relations, the relation width, the propagation dropout, the
    batch sizes and the number of epochs are reconstructed.

    The default embedding stage takes far fewer, larger steps. The full schedule is `epochs=100`,
    `learning_rate=0.0001`, `triple_batch=64` and `triple_steps=0`, and takes just over a minute of
    CPU for a fold of `circr2disease-v2`.

    Decisions on behaviour that looks unintended:

    - The authors' layers keep a copy of the starting graph, so the attention never reaches them.
      We apply it, as the paper describes; `attention=false` behaves like their code.
    - Their embedding stage stops by recall on the test links. Ours has a fixed length.
    - Their dropout stays on when the vectors are exported. We turn it off.

    Side links that come from the same records as the links restate them. Compare this model with
    `null-mirna-paths` before crediting it with skill.
    """

    name = "kgancda"
    version = 1
    citation = (
        "Lan, Dong, Chen, Zheng, Liu, Pan, Chen. KGANCDA: predicting circRNA-disease associations "
        "based on knowledge graph attention network. Briefings in Bioinformatics 23(1), 2022. "
        "doi:10.1093/bib/bbab494"
    )
    fidelity = "reconstructed"
    reduced = (
        "Its embedding takes 300 steps on triples, where the full schedule takes tens of thousands."
    )
    quick = {"epochs": 2, "triple_steps": 1, "classifier_epochs": 1, "classifier_batch": 256}
    search_space = {
        "learning_rate": Range(1e-4, 1e-2, log=True),
        "layers": Range(1, 4),
        "attention": [True, False],
        "classifier_dropout": Range(0.0, 0.6),
        "classifier_epochs": Range(10, 60),
    }

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        from cdabench_plugins.kgancda.network import fit_and_score

        return fit_and_score(self, view, rng)

    def memory(self, size: Size) -> int:
        return super().memory(size) + 4 * (50 + 2 * self.triple_batch) * self.width**2


@hookimpl
def register_models() -> list[type[Model]]:
    return [Kgancda]
