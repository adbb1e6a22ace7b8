"""Every torch model logs its training, and keeps its embeddings."""

import numpy as np
import pytest

import cdabench
from cdabench.testing import first_view, synthetic_dataset

MODELS = ["bi-sgtar", "cda-skag", "crpgcn", "dmfcda", "gamclda", "gatcl2cd", "gmnn2cd"]
MODELS += ["hgecda-like", "kgancda", "kgetcda", "mhda", "rgcn"]


@pytest.mark.parametrize("name", MODELS)
def test_the_logged_auc_is_that_of_the_scores(name):
    model = cdabench.get_model(name, **cdabench.get_model(name).quick)
    if reason := model.unavailable():
        pytest.skip(reason)
    view = first_view(synthetic_dataset(60, 18, 150))
    scores, journal = model.score(view, np.random.default_rng(0)), view._journal
    auc = cdabench.auc(view.validation_labels, scores[tuple(view.validation_pairs.T)])
    logged = [value for _, value in journal.curves["validation_auc"]]
    selects = name in ("mhda", "rgcn", "hgecda-like")
    assert (max(logged) if selects else logged[-1]) == pytest.approx(auc, abs=0.01)
    assert all(value > 0 for _, value in journal.curves["loss"])
    assert [len(journal.kept[side][0]) for side in ("circrnas", "diseases")] == [60, 18]
