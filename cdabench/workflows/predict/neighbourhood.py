"""The known links that lie nearest to a candidate. They are context, not a model's reasons."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from cdabench.arrays import Floats, incidence
from cdabench.dataset.dataset import Dataset
from cdabench.similarity import cosine

UNRELATED = "unrelated disease"


class Neighbour(NamedTuple):
    """A known link, and how each of its ends relates to the candidate's.

    A relation is empty where the end is the candidate's own.
    """

    circrna: str
    disease: str
    circrna_relation: str
    disease_relation: str

    def __str__(self) -> str:
        relations = ", ".join(filter(None, (self.circrna_relation, self.disease_relation)))
        return f"{self.circrna} - {self.disease} ({relations})"


class Neighbourhoods:
    """Finds the links of a pair's circRNA, of that circRNA's host gene, and of its disease.

    A link's nearness is the similarity of the circRNAs times that of the diseases. ``names``
    replace the dataset's labels of the circRNAs.
    """

    def __init__(self, dataset: Dataset, names: Sequence[str] = ()) -> None:
        self._names = names or dataset.circrnas
        self._dataset, side = dataset, dataset.side
        links = incidence(dataset.links, dataset.shape)
        self._diseases = {"shared circRNAs": cosine(links.T.tocsr())}
        if side.semantics is not None:
            self._diseases["semantic similarity"] = side.semantics
        self._profiles = {"shared diseases": links}
        if side.mirnas is not None:
            shape = dataset.shape[0], side.mirnas.count
            self._profiles["shared miRNAs"] = incidence(side.mirnas.circrna_mirna, shape)
        genes = [""] * dataset.shape[0] if side.host_genes is None else side.host_genes
        self._genes = np.array(genes, dtype=str)
        self._link_genes = self._genes[dataset.links[:, 0]]
        self._linked_genes = set(self._link_genes.tolist()) - {""}
        self._link_profiles = {how: x[dataset.links[:, 0]] for how, x in self._profiles.items()}
        self._described = np.any(
            [np.diff(profiles.indptr) for profiles in self._profiles.values()], axis=0
        )

    def nearest(self, row: int, column: int, count: int) -> list[Neighbour]:
        """Return up to ``count`` links: the nearest of each of the three kinds, then the rest."""
        rows, columns = self._dataset.links.T
        gene = self._genes[row]
        if not (self._described[row] or gene in self._linked_genes):
            return []
        own = rows == row
        kin = own | (self._link_genes == gene) & bool(gene)
        of_circrnas = {
            how: _cosines(self._link_profiles[how], profiles, row)
            for how, profiles in self._profiles.items()
        }
        of_diseases = {
            how: similarity[column, columns] for how, similarity in self._diseases.items()
        }
        nearness = np.select(
            [kin & (columns == column), kin, columns == column],
            [1.0, np.max([*of_diseases.values()], axis=0), np.max([*of_circrnas.values()], axis=0)],
        )
        near = np.flatnonzero(own | (nearness > 0))
        near = near[np.argsort(-nearness[near], kind="stable")]
        # A well-studied disease would otherwise crowd the circRNA's own links out.
        leads = np.zeros(len(near), dtype=bool)
        leads[np.unique((own.astype(int) + kin)[near], return_index=True)[1]] = True
        return [
            Neighbour(
                self._names[rows[at]],
                self._dataset.diseases[columns[at]],
                "" if own[at] else f"host gene {gene}" if kin[at] else _relation(of_circrnas, at),
                "" if columns[at] == column else _relation(of_diseases, at),
            )
            for at in np.concatenate([near[leads], near[~leads]])[:count].tolist()
        ]


def _relation(similarities: dict[str, Floats], at: int) -> str:
    value, how = max((values[at], how) for how, values in similarities.items())
    return f"{how} {value:.2f}" if value else UNRELATED


def _cosines(others: csr_array, profiles: csr_array, row: int) -> Floats:
    """Compare each of ``others`` with a row of ``profiles``."""
    own = np.zeros(profiles.shape[1])
    own[profiles.indices[profiles.indptr[row] : profiles.indptr[row + 1]]] = 1
    cosines: Floats = others @ own / np.sqrt(np.maximum(np.diff(others.indptr) * own.sum(), 1))
    return cosines
