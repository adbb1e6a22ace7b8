"""The leading text columns of an R data frame.

A general reader builds an object for each of the thesaurus's two million cells, which takes half
a minute. The file is pinned by checksum, so only its one layout needs reading.
"""

import gzip
import struct
from pathlib import Path

_TWO_INTS = struct.Struct(">ii")


def text_columns(path: Path, count: int) -> list[list[bytes]]:
    """Return the first ``count`` columns of a gzipped version 3 ``.rds``, which must be text."""
    data = gzip.decompress(path.read_bytes())
    unpack = _TWO_INTS.unpack_from
    # The format mark and three versions, the name of the encoding, then the list's own header.
    position = 18 + int.from_bytes(data[14:18]) + _TWO_INTS.size
    columns = []
    for _ in range(count):
        length = unpack(data, position)[1]
        position += 8
        column = []
        for _ in range(length):
            start = position + 8
            size = unpack(data, position)[1]
            position = start + size if size > 0 else start
            column.append(data[start:position])
        columns.append(column)
    return columns
