"""Fixtures for the data layer. Its tests reach no network."""

import csv
import io

import pytest
import xlsxwriter

from cdabench.importing.diseases import thesaurus
from cdabench.importing.names import tables
from cdabench.importing.names.genome import Genes, Junctions

TERMS = {"gastriccancer": "Stomach", "lungcancer": "Lung", "glioma": "Glioma"}
TOY_MESH = thesaurus.Thesaurus(
    terms=TERMS,
    concepts=TERMS,
    parents={
        "Neoplasms": [],
        "Site": ["Neoplasms"],
        "Stomach": ["Site"],
        "Lung": ["Site"],
        "Glioma": ["Neoplasms"],
    },
)


@pytest.fixture
def toy_mesh(monkeypatch):
    monkeypatch.setattr(thesaurus, "_load", lambda _folder: TOY_MESH)
    monkeypatch.setattr(tables, "_load", lambda _folder: (Junctions(), Genes()))


@pytest.fixture
def offline(tmp_path):
    """The environment of a machine with an empty cache and an empty mirror."""
    return {"CDABENCH_CACHE": str(tmp_path / "cache"), "CDABENCH_MIRROR": str(tmp_path / "mirror")}


@pytest.fixture
def save(tmp_path):
    """Write text, or rows as a text table or a workbook."""

    def write(content, name="data.csv", *, delimiter=",", encoding="utf-8"):
        path = tmp_path / name
        if isinstance(content, dict):
            with xlsxwriter.Workbook(path) as book:
                for title, rows in content.items():
                    sheet = book.add_worksheet(title)
                    for number, row in enumerate(rows):
                        sheet.write_row(number, 0, row)
            return path
        if not isinstance(content, str):
            out = io.StringIO()
            csv.writer(out, delimiter=delimiter).writerows(content)
            content = out.getvalue()
        path.write_bytes(content.encode(encoding))
        return path

    return write
