"""Every model finds a planted signal."""

import pytest

import cdabench
from cdabench.models.registry import registered_models
from cdabench.testing import measure_fold, synthetic_dataset

SHORT_FITS = {
    "cda-skag": {"epochs": 150},
    "gamclda": {"epochs": 400},
    "gatcl2cd": {"epochs": 25, "learning_rate": 1e-3, "heads": 2},
    "gmnn2cd": {"epochs": 50},
    "hgecda-like": {"epochs": 6, "walks": 4},
    "kgancda": {"epochs": 8, "classifier_epochs": 10, "classifier_rate": 5e-3},
    "kgetcda": {"epochs": 8, "triple_steps": 3, "classifier_rate": 5e-3},
}
NEED_MORE_LINKS = ("crpgcn", "dmfcda")
"""At their default sizes, these learn the signal only from some thousands of links."""
ABOVE_CHANCE = 0.65


def matched_auc(name, dataset):
    model = cdabench.get_model(name, **SHORT_FITS.get(name, {}))
    return measure_fold(model, dataset, cdabench.split(dataset, "5fold").folds[0])["matched_auc"]


@pytest.mark.parametrize("name", [k for k, x in registered_models().items() if not x.control])
def test_a_model_finds_the_planted_signal(name):
    size = (300, 120, 3000) if name in NEED_MORE_LINKS else (120, 48, 660)
    assert matched_auc(name, synthetic_dataset(*size)) > ABOVE_CHANCE


@pytest.mark.parametrize("name", ["gip-rls", "circrank", "gatcl2cd"])
def test_without_the_signal_a_model_fails_that_test(name):
    assert matched_auc(name, cdabench.rewire(synthetic_dataset(120, 48, 660))) < ABOVE_CHANCE
