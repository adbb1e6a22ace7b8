"""Any other kind of RNA. Its names stay as they are typed."""

from cdabench.rna.kind import RnaKind


class OtherKind(RnaKind):
    """A file is read as this kind only with ``--rna other``."""

    name = "other"
    label = "RNA"


KIND = OtherKind()
