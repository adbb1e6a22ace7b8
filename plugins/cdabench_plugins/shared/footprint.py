"""The memory of a model that works on one row per group of identical circRNAs."""

from cdabench import Size


def grouped_bytes(size: Size, *, squares: float, blocks: float, node_rows: float = 0) -> int:
    """Add up the double-precision matrices that are alive at once, and the scores.

    ``squares`` counts the pairs of a group x group and a disease x disease matrix, ``blocks``
    the group x disease matrices, and ``node_rows`` the group x circRNA ones.
    """
    cells = (
        squares * (size.groups**2 + size.diseases**2)
        + size.groups * (blocks * size.diseases + node_rows * size.circrnas)
        + size.circrnas * size.diseases
    )
    return int(8 * cells)
