"""A small world of databases, written as users would write them."""

import pytest

import cdabench

OWN = """circRNA,disease,host gene,PMID
circA/hsa_circ_0000001,glioma,GENEA,11
circA/hsa_circ_0000001,asthma,GENEA,12
circB,glioma,GENEB,13
circB,gout,GENEB,14
circC,glioma,GENEA,15
circD,asthma,GENED,16
=circE,psoriasis,GENEE,17
mailto:circF,glioma,,18
"""
LATER = """circRNA,disease,PMID
hsa_circ_0000001,Gout,900
circD,glioma,901
circZ,glioma,902
"""


@pytest.fixture
def own(tmp_path):
    (tmp_path / "own.csv").write_text(OWN)
    (tmp_path / "later.csv").write_text(LATER)
    (tmp_path / "similar.csv").write_text(
        ",asthma,glioma,gout,psoriasis\nasthma,1,0,0.6,0\nglioma,0,1,0,0\n"
        "gout,0.6,0,1,0.2\npsoriasis,0,0,0.2,1\n"
    )
    return cdabench.load_dataset(tmp_path / "own.csv", similarity=tmp_path / "similar.csv")


@pytest.fixture
def later(own, tmp_path):
    return cdabench.load_dataset(tmp_path / "later.csv", similarity=tmp_path / "similar.csv")
