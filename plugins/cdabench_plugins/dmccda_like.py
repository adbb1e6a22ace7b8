"""A stand-in for DMCCDA: one matrix completion for each side."""

from itertools import product

import numpy as np
from numpy.random import Generator
from pydantic import Field

from cdabench import Floats, Ints, Model, Range, Size, TrainingView, hookimpl
from cdabench_plugins.shared.completion import Lumped, bounded_fit
from cdabench_plugins.shared.footprint import grouped_bytes


class DmccdaLike(Model):
    """Two matrix completions, of links smoothed by sequence and by semantic similarity.

    The training links are multiplied by circRNA sequence similarity and, separately, by disease
    semantic similarity. Each product is scaled to at most 1, keeps the training links at 1, and is
    joined to the GIP kernel of its side. Both blocks are completed, and the scores are their mean.

    **This is not DMCCDA.** Only the outline comes from the paper's abstract. The rest is our
    choice: sequences are compared by the cosine of their k-mer counts, and the solver, with its
    constants, is bounded nuclear-norm regularisation (BNNR).
    """

    name = "dmccda-like"
    version = 1
    inputs = ("sequences", "semantics")
    citation = (
        "After: Double matrix completion for circRNA-disease association prediction. "
        "BMC Bioinformatics 22:307, 2021. doi:10.1186/s12859-021-04231-3."
    )
    fidelity = "reconstructed"
    quick = {"rounds": 5}
    search_space = {"kmer": Range(3, 8), "fit": Range(0.1, 100.0, log=True)}

    kmer: int = Field(5, ge=1, le=8)
    """The length of the words that are counted in each sequence."""
    fit: float = Field(1.0, gt=0)
    """The weight of the non-zero entries, against the nuclear norm."""
    penalty: float = Field(10.0, ge=1e-3)
    """The solver's penalty. Each round lowers the singular values by its reciprocal."""
    rounds: int = Field(300, ge=1)
    """The most rounds of a completion. It ends earlier once it has settled."""

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        from sklearn.feature_extraction.text import TfidfVectorizer

        words = ["".join(word) for word in product("acgt", repeat=self.kmer)]
        spectra = TfidfVectorizer(
            analyzer="char", ngram_range=(self.kmer, self.kmer), vocabulary=words, use_idf=False
        ).fit_transform(view.sequences)
        links, circrnas = view.sparse_links(), view.circrnas
        by_sequence = _with_links(spectra @ (spectra.T @ links).toarray(), view)
        by_semantics = _with_links(links @ view.semantics, view)
        circrna_kernel = circrnas.group_similarity("gip")[circrnas.group]
        disease_kernel = view.diseases.group_similarity("gip")
        first = self._complete(circrna_kernel, circrnas.counts, by_sequence)
        second = self._complete(disease_kernel, view.diseases.counts, by_semantics.T)
        return (first + second.T) / 2

    def _complete(self, kernel: Floats, counts: Ints, links: Floats) -> Floats:
        """Complete ``links`` beside a node x group ``kernel``, whose groups have ``counts``."""
        rows, columns = (np.ones(size, dtype=np.int64) for size in links.shape)
        block = Lumped(np.hstack([kernel, links]), rows, np.concatenate([counts, columns]))
        known = low_rank = multiplier = block.values
        change = 1.0
        for _ in range(self.rounds):
            previous, previous_change = low_rank, change
            shift = multiplier / self.penalty
            bounded = bounded_fit(low_rank + shift, known, self.fit, self.penalty)
            low_rank = block.map_singular_values(bounded - shift, self._shrink)
            multiplier = multiplier + self.penalty * (low_rank - bounded)
            change = block.norm(low_rank - previous) / (block.norm(previous) or 1.0)
            if change <= 2e-3 and abs(change - previous_change) <= 1e-5:
                break
        return block.expand(bounded)[:, len(counts) :]

    def _shrink(self, singular: Floats) -> Floats:
        return (singular - 1 / self.penalty).clip(0)

    def memory(self, size: Size) -> int:
        per_disease: int = 8 * (4**self.kmer + 16 * size.circrnas)
        return size.diseases * per_disease + grouped_bytes(size, squares=5, blocks=5, node_rows=14)


def _with_links(smoothed: Floats, view: TrainingView) -> Floats:
    scaled: Floats = smoothed / (smoothed.max() or 1.0)
    return np.maximum(scaled, view.links)


@hookimpl
def register_models() -> list[type[Model]]:
    return [DmccdaLike]
