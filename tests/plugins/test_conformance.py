"""What every model that we ship must do."""

import numpy as np
import pytest

import cdabench
from cdabench.models.registry import missing_inputs, registered_models
from cdabench.protocols.mistakes import Mistake, Mistakes
from cdabench.testing import measure_fold, synthetic_dataset

MODELS = list(registered_models())


@pytest.mark.parametrize("name", MODELS)
def test_passes_every_check(name):
    assert list(cdabench.check(name).problem.dropna()) == []


@pytest.mark.parametrize("name", MODELS)
def test_runs_a_shortened_fold_on_every_sparse_or_small_dataset_that_has_its_inputs(
    name, real_data
):
    model = cdabench.get_model(name, **registered_models()[name].quick)
    datasets = map(real_data, cdabench.list_datasets().query("rna != 'mirna'").name)
    suitable = [each for each in datasets if not missing_inputs(model, each.side.available)]
    assert "circr2disease" in [dataset.name for dataset in suitable]
    for dataset in suitable:
        fold = cdabench.split(dataset, "5fold").folds[0]
        assert 0 < measure_fold(model, dataset, fold)["matched_auc"] < 1


@pytest.mark.parametrize("name", MODELS)
def test_describes_itself(name):
    model, page = registered_models()[name], cdabench.describe_model(name)
    assert page["summary"]
    assert page["citation"] or page["fidelity"] == "original"
    assert all(each["description"] for each in page["parameters"])
    for parameter, values in model.search_space.items():
        ends = (values.low, values.high) if isinstance(values, cdabench.Range) else values
        for value in ends:
            assert getattr(cdabench.get_model(name, **{parameter: value}), parameter) == value


@pytest.mark.parametrize("name", MODELS)
def test_it_survives_the_audits_graph_with_links_that_its_profiles_lack(name):
    model = cdabench.get_model(name, **cdabench.get_model(name).quick)
    data = synthetic_dataset(60, 18, 150)
    fold = cdabench.split(data).folds[0]
    view = Mistakes((Mistake.GRAPH,), fold.shuffle()).leak(
        fold.view(data.side, model.used_inputs()), fold
    )
    assert np.isfinite(model.score(view, fold.rng())).all()
