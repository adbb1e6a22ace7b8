"""``demo``: a synthetic dataset with planted structure and every side input."""

import numpy as np

from cdabench.arrays import Ints, Pairs, Texts, generator
from cdabench.dataset.dataset import Dataset
from cdabench.dataset.inputs import LncrnaLinks, MirnaLinks, Names
from cdabench.dataset.side import SideInputs

THEMES = 6
NOISE = 0.1
SUMMARY = "Synthetic links with planted structure. Needs no download and says nothing of biology."


def synthetic_dataset(
    circrnas: int = 240, diseases: int = 36, links: int = 720, *, seed: int = 0, name: str = "demo"
) -> Dataset:
    """Draw a dataset in which circRNAs mostly link to diseases of their own hidden theme.

    Host genes, disease semantics, sequences, miRNAs and lncRNAs all follow the themes. Names,
    papers and years are independent of them. Every circRNA has a link, so ``links`` must be at
    least ``circrnas``, and it should leave most pairs unknown.
    """
    rng = generator("synthetic", seed)
    genes = rng.integers(max(circrnas // 3, THEMES), size=circrnas)
    circrna_themes, disease_themes = genes % THEMES, np.arange(diseases) % THEMES
    pairs = _themed_pairs(circrna_themes, disease_themes, links, rng)
    papers = rng.integers(max(links // 3, 1), size=links)
    circrna_names = _labels("synthetic_circ_", np.arange(circrnas))
    disease_names = _labels("synthetic disease ", np.arange(diseases))
    semantics = np.where(disease_themes[:, None] == disease_themes, 0.5, 0.0)
    np.fill_diagonal(semantics, 1.0)
    mirna_themes, lncrna_themes = np.arange(60) % THEMES, np.arange(30) % THEMES
    side = SideInputs(
        semantics=semantics,
        names=Names(circrna_names, disease_names),
        host_genes=_labels("GENE", genes),
        sequences=_sequences(circrna_themes, rng),
        mirnas=MirnaLinks(
            count=len(mirna_themes),
            circrna_mirna=_themed_pairs(circrna_themes, mirna_themes, 2 * circrnas, rng),
            mirna_disease=_themed_pairs(disease_themes, mirna_themes, 4 * diseases, rng)[:, ::-1],
        ),
        lncrnas=LncrnaLinks(
            count=len(lncrna_themes),
            mirna_lncrna=_themed_pairs(mirna_themes, lncrna_themes, 90, rng),
            lncrna_disease=_themed_pairs(disease_themes, lncrna_themes, 2 * diseases, rng)[:, ::-1],
        ),
    )
    return Dataset(
        name=name,
        circrnas=circrna_names,
        diseases=disease_names,
        links=pairs,
        side=side.as_verified(),
        pmids=1 + papers,
        years=2011 + 10 * papers // (papers.max() + 1),
        synthetic=True,
        card={"summary": SUMMARY},
    )


def _labels(prefix: str, numbers: Ints) -> Texts:
    return np.array([f"{prefix}{number:05d}" for number in numbers], dtype=object)


def _themed_pairs(left: Ints, right: Ints, count: int, rng: np.random.Generator) -> Pairs:
    """Draw ``count`` distinct pairs that cover every left node and mostly share a theme."""
    popularity = rng.uniform(0.3, 1.0, len(right)) ** 2
    odds = popularity * np.where(right == np.arange(THEMES)[:, None], 1.0, NOISE / (THEMES - 1))
    cumulative = np.cumsum(odds / odds.sum(axis=1, keepdims=True), axis=1)[:, :-1]
    cells = np.empty(0, dtype=np.int64)
    rows = np.arange(len(left))
    while len(rows):
        columns = (rng.random((len(rows), 1)) > cumulative[left[rows]]).sum(axis=1)
        cells = np.union1d(cells, rows * len(right) + columns)
        rows = rng.integers(len(left), size=count - len(cells))
    return np.column_stack(np.divmod(cells, len(right)))


def _sequences(themes: Ints, rng: np.random.Generator) -> Texts:
    motifs = rng.integers(4, size=(THEMES, 80))
    mutated = rng.random((len(themes), 80)) < 0.3
    bases = np.where(mutated, rng.integers(4, size=mutated.shape), motifs[themes])
    return np.array(["".join(row) for row in np.array(list("ACGT"))[bases]], dtype=object)
