"""Arrays in the files of MATLAB, NumPy, SciPy and HDF5, dense or sparse."""

import math
import re
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal

import numpy as np

from cdabench.errors import DataError
from cdabench.importing.limits import check_limit
from cdabench.validation import resolve_name

Format = Literal["text", "workbook", "MATLAB", "NumPy", "HDF5"]
_HDF5 = b"\x89HDF"
_PAIRS = "circRNA-disease pairs"
_NO_PICKLES = "Pickles are not read, because opening one can run any code."


def format_of(path: Path) -> Format:
    """Tell a file's format by its content. Whatever is nothing else counts as text."""
    if not path.is_file():
        raise DataError(f"{path} is {'a folder' if path.is_dir() else 'missing'}: expected a file.")
    with path.open("rb") as stream:
        start = stream.read(1024)
    if refusal := _refusal(start, {suffix.casefold() for suffix in path.suffixes[-2:]}):
        raise DataError(f"{path.name} {refusal}")
    if _HDF5 in (start[:4], start[512:516]):
        return "HDF5"
    if start.startswith(b"\x93NUMPY") or (start.startswith(b"PK") and b".npy" in start[:300]):
        return "NumPy"
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "workbook"
    # MATLAB's oldest format has no mark.
    is_old = path.suffix.casefold() == ".mat" and b"\0\0" in start[:20]
    return "MATLAB" if start.startswith(b"MATLAB 5") or is_old else "text"


def _refusal(start: bytes, suffixes: set[str]) -> str:
    """Name a format that is not read. A compressed file shows it only by its suffix."""
    is_torch = start.startswith(b"PK") and b"data.pkl" in start[:300]
    if re.match(rb"\x80[\x02-\x05]", start) or is_torch or suffixes & {".pkl", ".pickle"}:
        return f"is a pickle. {_NO_PICKLES} Save it as npy or csv."
    if re.match(rb"RD[XA]\d\n|X\n\0\0\0", start) or suffixes & {".rds", ".rda", ".rdata"}:
        return "is in R's own format, which is not read. Save it with write.csv."
    if re.match(rb"PAR1\x15|ARROW1\0", start):
        return "is a Parquet or Feather file, which is not read. Save it as csv."
    return ""


def is_binary(path: Path) -> bool:
    """Whether a file holds arrays, and no table of cells."""
    return format_of(path) not in ("text", "workbook")


def read_array(
    path: Path, variable: str | None, suits: Callable[[Any], bool], what: str
) -> tuple[str, Any]:
    """Return the name and value of ``variable``, or else of the only array that ``suits``."""
    kind = format_of(path)
    check_limit("bytes", path.stat().st_size, path.name)
    try:
        arrays = dict({"MATLAB": _matlab, "NumPy": _numpy, "HDF5": _hdf5}[kind](path))
    except DataError:
        raise
    except Exception as error:  # Each library has errors of its own.
        problem = f"{path.name} cannot be read as a file of {kind}: {str(error).rstrip('.')}."
        if kind == "NumPy" and "object" in str(error).casefold():
            problem += f" {_NO_PICKLES} Save it after astype(str) or astype(float)."
        raise DataError(problem) from None
    names = [name for name, array in arrays.items() if suits(array)] or list(arrays)
    if variable:
        names = [variable if variable in arrays else resolve_name(variable, arrays, "variable")]
    if len(names) != 1:
        choices = ", ".join(f"{name} {arrays[name].shape}" for name in names) or "nothing"
        raise DataError(f"{path.name} holds {choices}. Name the {what} with --variable.")
    return names[0], arrays[names[0]]


def _matlab(path: Path) -> Iterator[tuple[str, Any]]:
    from scipy.io import loadmat, whosmat

    for _, shape, _ in whosmat(path):
        check_limit(_PAIRS, math.prod(shape), path.name)
    for name, value in loadmat(path, squeeze_me=True, spmatrix=False).items():
        if not name.startswith("__"):
            yield name, value if hasattr(value, "shape") else np.asarray(value)


def _numpy(path: Path) -> Iterator[tuple[str, Any]]:
    if not zipfile.is_zipfile(path):
        yield path.stem, np.array(np.load(path, mmap_mode="r"))
        return
    with np.load(path) as stored:
        size = sum(member.file_size for member in stored.zip.infolist())
        check_limit(_PAIRS, size // 8, f"{path.name}, unpacked,")
        if {"format", "shape", "data"} <= set(stored):
            from scipy.sparse import load_npz

            yield path.stem, load_npz(path)
        else:
            yield from stored.items()


def _hdf5(path: Path) -> Iterator[tuple[str, Any]]:
    import h5py
    from scipy.sparse import csc_array, csr_array

    def walk(group: Any) -> Iterator[tuple[str, Any]]:
        for key in group:
            if key.startswith("#") or not isinstance(group.get(key, getlink=True), h5py.HardLink):
                continue
            item, name = group[key], f"{group.name}/{key}".lstrip("/")
            marks = item.attrs
            if isinstance(item, h5py.Dataset):
                yield name, _hdf5_array(item, path.name)
            elif "MATLAB_sparse" in marks:
                shape = int(marks["MATLAB_sparse"]), len(item["jc"]) - 1
                yield name, csc_array(tuple(item[k][()] for k in ("data", "ir", "jc")), shape=shape)
            elif {"data", "indices", "indptr"} <= set(item):
                shape = tuple(marks.get("shape", marks.get("h5sparse_shape", item.get("shape"))))
                by_rows = (
                    "csc" not in str(list(marks.values())) and len(item["indptr"]) == shape[0] + 1
                )
                parts = tuple(item[k][()] for k in ("data", "indices", "indptr"))
                yield name, (csr_array if by_rows else csc_array)(parts, shape=shape)
            else:
                yield from walk(item)

    with h5py.File(path, "r") as file:
        yield from walk(file)


def _hdf5_array(item: Any, file: str) -> Any:
    """Read one array. MATLAB stores columns, text as UTF-16, and each cell as a reference."""
    import h5py

    check_limit(_PAIRS, item.size or 0, file)
    values = np.asarray(item.asstr()[()] if h5py.check_string_dtype(item.dtype) else item[()])
    kind = _matlab_class(item)
    if not kind:
        return values
    if item.attrs.get("MATLAB_empty"):
        return np.array([], dtype=str if kind == "char" else float)
    values = values.T
    if kind == "char":
        lines = np.atleast_2d(values).astype("<u2")
        return np.array([line.tobytes().decode("utf-16-le") for line in lines])
    if kind == "cell":
        cells = np.full(values.shape, None)
        for at, reference in np.ndenumerate(values):
            if _matlab_class(cell := item.file[reference]) == "char":
                cells[at] = " ".join(_hdf5_array(cell, file))
        return cells
    return values


def _matlab_class(item: Any) -> str:
    kind = item.attrs.get("MATLAB_class", "")
    return kind.decode() if isinstance(kind, bytes) else str(kind)


def is_numeric(array: Any) -> bool:
    """Whether an array is a matrix of real numbers."""
    return bool(array.dtype.kind in "biuf" and array.ndim == 2 and min(array.shape) > 1)
