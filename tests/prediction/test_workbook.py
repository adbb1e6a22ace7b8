"""The workbook, and the user's names and genome in all that is written."""

import openpyxl

import cdabench
from cdabench.workflows.predict import workbook

QUIET = {"databases": [], "backtest": False}


def written(prediction, tmp_path):
    return openpyxl.load_workbook(cdabench.write_prediction(prediction, tmp_path / "out.xlsx"))


def records(sheet):
    header, *rows = sheet.rows
    return [dict(zip((cell.value for cell in header), row, strict=True)) for row in rows]


def test_key_columns_lead_long_cells_are_cut_and_text_stays_text(own, tmp_path, monkeypatch):
    long = "\N{DNA DOUBLE HELIX}" * 17_000
    (file := tmp_path / "de.csv").write_text(
        "circRNA,reads,note,padj,log2FC\n"
        f"CIRCD,{long},<r><t>x</t></r>,0.01,2\ncircNew,a,https://example.org,0.5,1\ncircB,,,1,1\n",
        encoding="utf-8",
    )
    found = cdabench.rank_candidates("gip-rls", own, disease="gout", candidates=file, **QUIET)
    book = written(found, tmp_path)
    sheet = book["candidates"]
    first, second = records(sheet)
    assert list(first)[:5] == ["rank", "circrna", "log2FC", "padj", "host_gene"]
    assert set(first) == set(found.rows()[0])
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("C2", sheet.dimensions)
    assert first["reads"].value.endswith("[cut: too long for a cell]")
    assert len(first["reads"].value.encode("utf-16-le")) // 2 <= 32_767
    assert [first[key].value for key in ("circrna", "note")] == ["CIRCD", "<r><t>x</t></r>"]
    assert not any(cell.hyperlink for cell in second.values())
    assert (
        "1 cell(s) of reads on the sheet candidates were cut" in list(book["notes"].values)[-1][0]
    )
    (known,) = records(book["known"])
    assert known["pmid"].value == 14
    assert known["pmid"].hyperlink.target == "https://pubmed.ncbi.nlm.nih.gov/14/"

    monkeypatch.setattr(workbook, "XLSX_LINKS", 0)
    book = written(found, tmp_path)
    assert records(book["known"])[0]["pmid"].value == 14
    assert "of the sheet known have no links" in list(book["notes"].values)[-1][0]


def test_a_list_on_hg38_keeps_its_names_and_genome_everywhere(real_data, cases, tmp_path):
    file, data = cases / "lists/13_mixed_genomes.csv", real_data("circr2disease-v2")
    found = cdabench.rank_candidates(
        "circrank", data, disease="multiple sclerosis", candidates=file, **QUIET
    )
    rows = {row["circrna"].value: row for row in records(written(found, tmp_path)["candidates"])}
    assert set(rows) == {line.split(",")[0] for line in file.read_text().splitlines()[1:]}
    row = rows["chr1:95143891|95151419"]
    assert row["position"].hyperlink.target.endswith("db=hg38&position=chr1:95143891-95151419")
    assert row["circbase"].hyperlink.target.endswith("singlerecord.cgi?id=hsa_circ_0000095")

    texts = [cdabench.render_prediction(found, form) for form in ("table", "json")]
    for candidate in found.candidates:
        drawn = [text.get_text() for text in cdabench.neighbourhood_figure(candidate).axes[0].texts]
        assert candidate.circrna in drawn
        texts += drawn
    for of_hg19 in ("95616975", "144465125"):
        assert of_hg19 not in " ".join(texts)
