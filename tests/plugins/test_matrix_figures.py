"""The matrix models on the 533 x 89 CircR2Disease matrix, against separately measured figures."""

from dataclasses import replace

import numpy as np
import pytest

import cdabench

FOLD_NOISE = 0.04
REFERENCE_AUC_ALL = {
    "cd-lnlp": 0.801,
    "gip-rls": 0.652,
    "icircda-mf": 0.589,
    "katzhcda": 0.811,
    "label-propagation": 0.672,
    "llcdc": 0.672,
    "rls-kron": 0.736,
    "rnmflp": 0.875,
    "rwr": 0.763,
    "tcgibmt": 0.619,
}


@pytest.fixture(scope="module")
def dataset(mirror):
    path = next(mirror.glob("Shiy-Li/Bi-SGTAR/*/data/Dataset1/533_89_*.csv"))
    matrix = np.loadtxt(path, delimiter=",")
    labels = (np.arange(size).astype(str).astype(object) for size in matrix.shape)
    return cdabench.Dataset("533x89", *labels, np.argwhere(matrix))


def training_on_validation(fold):
    """Train on the validation links too, as the references do."""
    links = np.concatenate([fold.train.links, fold.validation.links])
    return replace(fold, train=replace(fold.train, links=links))


@pytest.mark.parametrize(("name", "reference"), REFERENCE_AUC_ALL.items())
def test_pooled_auc_is_within_fold_noise_of_the_reference(name, reference, dataset):
    folds = map(training_on_validation, cdabench.split(dataset, "5fold").folds)
    aucs = [cdabench.testing.measure_fold(name, dataset, fold)["auc_all"] for fold in folds]
    assert np.mean(aucs) == pytest.approx(reference, abs=FOLD_NOISE)
