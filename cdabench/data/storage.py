"""A dataset as one file, without pickle: a line of JSON, then the bytes of its arrays."""

import json
import zlib
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cdabench.data.dataset import Dataset
from cdabench.data.side import LncrnaLinks, MirnaLinks, Names, SideInputs

_CLASSES = {each.__name__: each for each in (Dataset, SideInputs, Names, MirnaLinks, LncrnaLinks)}


def write_dataset(dataset: Dataset, path: Path) -> None:
    """Write ``dataset``, with a checksum that shows damage."""
    blob = bytearray()

    def encode(value: Any) -> Any:
        if is_dataclass(value):
            parts = {each.name: encode(getattr(value, each.name)) for each in fields(value)}
            return [type(value).__name__, parts]
        if isinstance(value, tuple):
            return ["keys", value]
        if not isinstance(value, np.ndarray):
            return ["plain", value]
        if value.dtype == object:
            return ["texts", value.tolist()]
        start = len(blob)
        blob.extend(value.tobytes())
        return ["array", [value.dtype.str, value.shape, start]]

    content = json.dumps(encode(dataset)).encode() + b"\n" + blob
    path.write_bytes(zlib.crc32(content).to_bytes(4) + content)


def read_dataset(path: Path) -> Dataset:
    """Read what :func:`write_dataset` wrote, or raise ``ValueError``."""
    content = path.read_bytes()
    if zlib.crc32(memoryview(content)[4:]).to_bytes(4) != content[:4]:
        raise ValueError(f"{path} is damaged")
    end = content.index(b"\n", 4)

    def decode(kind: str, value: Any) -> Any:
        if kind == "plain":
            return value
        if kind == "keys":
            return tuple(map(tuple, value))
        if kind == "texts":
            return np.array(value, dtype=object)
        if kind == "array":
            dtype, shape, start = value
            return np.ndarray(shape, dtype, content, end + 1 + start).copy()
        return _CLASSES[kind](**{name: decode(*part) for name, part in value.items()})

    dataset: Dataset = decode(*json.loads(content[4:end]))
    return dataset
