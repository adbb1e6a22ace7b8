"""A training view as a folder of CSV files."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from cdabench.arrays import Floats, Pairs
from cdabench.dataset.side import BUILT_IN
from cdabench.models.view import TrainingView
from cdabench.text import Rows

Labels = tuple[list[str], list[str]]
_File = tuple[str, Sequence[str], Rows]


def identifiers(shape: tuple[int, int], tag: str) -> Labels:
    """Label shuffled rows and columns, such as ``c17_5f3a9b``. The tag tells folds apart."""
    rows, columns = (range(1, count + 1) for count in shape)
    return [f"c{n}_{tag[:6]}" for n in rows], [f"d{n}_{tag[:6]}" for n in columns]


def write_view(view: TrainingView, labels: Labels, folder: Path) -> None:
    """Write all that the view holds. If ``for_selection`` differs, it gets a subfolder."""
    _write([*_links(view, *labels), *_inputs(view, *labels)], folder)
    if (selection := view.for_selection()) is not view:
        (folder / "selection").mkdir()
        _write(_links(selection, *labels), folder / "selection")


def _write(files: Iterable[_File], folder: Path) -> None:
    for name, header, rows in files:
        write_table(folder / f"{name}.csv", header, rows)


def write_table(path: Path, header: Sequence[str], rows: Rows) -> None:
    """Write CSV for a program. Text is written as given, without the quote for spreadsheets."""
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)


def _matrix(labels: list[str], values: Floats) -> Rows:
    return ([label, *row.tolist()] for label, row in zip(labels, values, strict=True))


def _listed(pairs: Pairs, first: list[str], second: list[str]) -> list[tuple[str, str]]:
    return [(first[a], second[b]) for a, b in pairs.tolist()]


def _links(view: TrainingView, circrnas: list[str], diseases: list[str]) -> Iterator[_File]:
    pair = ["circrna", "disease"]
    profiles = view.circrnas.profiles[view.circrnas.group].astype("i1").toarray()
    yield "links", ["circrna", *diseases], _matrix(circrnas, view.links.astype("i1"))
    yield "profiles", ["circrna", *diseases], _matrix(circrnas, profiles)
    yield "positives", pair, _listed(view.positives, circrnas, diseases)
    yield "negatives", pair, _listed(view.negatives, circrnas, diseases)
    validation = zip(
        _listed(view.validation_pairs, circrnas, diseases), view.validation_labels, strict=True
    )
    yield "validation", [*pair, "label"], ((*ends, int(label)) for ends, label in validation)


def _inputs(view: TrainingView, circrnas: list[str], diseases: list[str]) -> Iterator[_File]:
    side = view.side
    labels = {"circrna": circrnas, "disease": diseases}
    if side.names:
        yield "circrna_names", ["circrna", "name"], zip(circrnas, side.names.circrnas, strict=True)
        yield "disease_names", ["disease", "name"], zip(diseases, side.names.diseases, strict=True)
    for links in filter(None, (side.mirnas, side.lncrnas)):
        for name, pairs in (item for item in vars(links).items() if item[0] != "count"):
            ends = name.split("_")
            numbered = range(1, pairs.max(initial=0) + 2)
            both = (labels.get(end) or [f"{end[0]}{n}" for n in numbered] for end in ends)
            yield name, ends, _listed(pairs, *both)
    for name in set(side.available) - {"names", "mirnas", "lncrnas"}:
        table = side[name]
        own = labels[table.side]
        if table.shape == "text":
            yield name, [table.side, name[:-1]], zip(own, table.values, strict=True)
            continue
        columns = table.columns or [f"x{n + 1}" for n in range(table.values.shape[1])]
        header = [table.side, *{"similarity": own, "pairs": diseases}.get(table.shape, columns)]
        yield name, header, _matrix(own, table.values)
        if name not in BUILT_IN:
            known = table.known.astype(int).tolist()
            yield f"{name}.known", [table.side, "known"], zip(own, known, strict=True)
