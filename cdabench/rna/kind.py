"""What a kind of RNA supplies. A kind changes how models are judged, so plugins cannot add one."""

from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar


class RnaKind:
    """A kind of RNA. The defaults assume nothing about its names.

    Attributes:
        name: the value of ``--rna``, which is also the name of its module.
        label: the word for one such RNA in every output.
        words: a pattern for what a heading or a column of types calls it, in lower case and without
            punctuation.
        biotypes: Ensembl's types of the genes whose symbols may name it.
        inputs: the built-in inputs that it may have, or ``None`` for all. List none that holds its
            own links to diseases, or that is looked up by its own gene.
        exact_degrees: whether ``matched_auc`` matches on the exact number of links, and not on
            bins.
    """

    name: ClassVar[str]
    label: ClassVar[str]
    words: ClassVar[str] = ""
    biotypes: ClassVar[tuple[str, ...]] = ()
    inputs: ClassVar[tuple[str, ...] | None] = ("semantics", "names", "sequences")
    exact_degrees: ClassVar[bool] = False

    @property
    def plural(self) -> str:
        """The word for several."""
        return f"{self.label}s"

    def is_name(self, name: str) -> bool:
        """Whether the spelling alone shows that a name is of this kind."""
        return False

    def standard_name(self, name: str, symbol: Callable[[str], str]) -> str:
        """Return the one name that all names of this RNA share, apart from letter case.

        ``symbol`` gives the current symbol of a gene, or an empty string if the gene is unknown.
        """
        return name

    def broader_names(self, name: str) -> Iterable[str]:
        """Return the less specific forms of a standard name. Rows with such names are twins."""
        return ()

    def name_class(self, name: str) -> str:
        """Return what a name tells of where its record comes from. Matches share this class."""
        return ""

    def families(
        self, names: Sequence[str], host_genes: Sequence[str] | None
    ) -> tuple[str, Sequence[str]]:
        """Return the plural word for a family, and each row's family, or ``""`` if it has none.

        The links of one family are not independent, so the bootstrap resamples them together.
        """
        return self.plural, [""] * len(names)
