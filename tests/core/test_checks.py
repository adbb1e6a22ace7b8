"""Each conformance check catches a model that breaks its rule."""

import json

import numpy as np
import pytest

import cdabench
import faulty
from cdabench.testing import checks

CAUGHT = {
    checks.scores_have_the_views_shape: (faulty.Transposed, "shape"),
    checks.scores_are_finite_with_empty_rows_and_columns: (faulty.DividesByDegree, "NaN"),
    checks.same_seed_gives_same_scores: (faulty.Unseeded, "same view and seed"),
    checks.no_state_is_kept_between_fits: (faulty.Caches, "after fitting another"),
    checks.inputs_are_left_unchanged: (faulty.Overwrites, "changed its view"),
    checks.optional_inputs_and_validation_may_be_absent: (faulty.NeedsValidation, "IndexError"),
}


@pytest.mark.parametrize("check", cdabench.CHECKS)
def test_each_check_catches_its_faulty_model(check):
    model, message = CAUGHT[check]
    with pytest.raises(cdabench.ModelError, match=message):
        check(model)


def test_the_command_names_the_failed_check(cli, faulty_env):
    rows = json.loads(cli("check", "overwrites", "--json", env=faulty_env, code=1).stdout)
    assert [row["check"] for row in rows if not row["passed"]] == ["inputs_are_left_unchanged"]
    assert "FAILED" not in cli("check", "CHATTY", env=faulty_env).stdout


class GlobalGenerator(cdabench.Model):
    name = "global-generator"

    def score(self, view, rng):
        return np.random.random(view.shape)  # noqa: NPY002


@pytest.mark.parametrize(
    ("model", "failed"),
    [
        (faulty.Unseeded, "same_seed_gives_same_scores"),
        (GlobalGenerator, "same_seed_gives_same_scores"),
        (faulty.Caches, "no_state_is_kept_between_fits"),
    ],
)
def test_one_fault_fails_one_check(model, failed):
    assert list(cdabench.check(model).query("~passed").check) == [failed]
