"""What papers vary: folds, validation, negatives and dropped links."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cdabench
from cdabench.protocols.options import SplitOptions
from cdabench.testing import synthetic_dataset

DATA = synthetic_dataset(200, 60, 500)


def cells(*arrays):
    return {tuple(pair) for pairs in arrays for pair in pairs.tolist()}


@given(
    protocol=st.sampled_from(["5fold", "by-study", "cold-circrna"]),
    folds=st.integers(2, 8),
    validation=st.sampled_from([0, 0.1, 0.15, 0.33, 0.5]),
    negatives=st.sampled_from([0.5, 1, 3]),
)
def test_each_option_gives_what_it_names(protocol, folds, validation, negatives):
    made = cdabench.split(
        DATA, protocol, repeats=1, folds=folds, validation=validation, negatives=negatives
    )
    assert len(made.folds) == folds
    assert cells(*(fold.test.links for fold in made.folds)) == cells(DATA.links)
    for fold in made.folds:
        held, rest = len(fold.validation.links), len(fold.train.links)
        assert held / (held + rest) == pytest.approx(validation, abs=0.06 * bool(validation))
        for part in (fold.train, fold.validation, fold.test):
            assert 0 <= len(part.negatives) - negatives * len(part.links) < 1


@pytest.mark.parametrize("protocol", ["5fold", "temporal"])
def test_dropped_links_are_nested_hidden_and_never_rivals(protocol):
    full, some, most = (
        cdabench.split(DATA, protocol, drop_links=share).folds[0] for share in (0, 0.2, 0.6)
    )
    assert cells(full.test.links) == cells(most.test.links)
    for part in ("train", "validation"):
        every, fewer, fewest = (cells(getattr(x, part).links) for x in (full, some, most))
        assert fewest < fewer < every
        assert len(fewest) == pytest.approx(0.4 * len(every), abs=1)
    assert not most.candidates()[tuple(DATA.links.T)].any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"protocol": "temporal", "folds": 3}, "--folds has no effect under temporal"),
        ({"folds": 1}, "--folds must be from 2"),
        ({"validation": 20}, "--validation must be from 0 to 0.5"),
        ({"negatives": float("nan")}, "negatives"),
        ({"drop_links": 1}, "--drop-links must be from 0"),
        ({"negatives": 100}, "too dense"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(cdabench.CdabenchError, match=message):
        cdabench.split(DATA, **options)


def test_stored_options_keep_one_repeat_and_new_ones_get_five():
    stored = SplitOptions.model_validate({"dataset": "demo", "protocol": "by-study"})
    assert stored.arguments[-2:] == ["--repeats", "1"]
    assert len(cdabench.split(**stored.given).folds) == 5
    assert len(cdabench.split("demo", "by-study").folds) == 25
    assert cdabench.split("demo", folds=5).options == cdabench.split("demo").options


def test_the_options_reach_the_record_its_command_and_the_board(cli, workspace):
    options = ["--folds", "3", "--validation", "0", "--negatives", "2", "--drop-links", "0.1"]
    run = json.loads(cli("run", "--model", "rwr", "--dataset", "demo", *options, "--json").stdout)[
        0
    ]
    assert len(run["metrics"]["f1"]["folds"]) == 3
    assert run["command"].endswith("--folds 3 --validation 0.0 --negatives 2.0 --drop-links 0.1")
    assert cdabench.verify(workspace / "records" / f"{run['id']}.json").agrees.all()
    (table,) = cdabench.leaderboard_tables()
    assert table.title.endswith(
        "3 folds, 0% for validation, 2 negatives a link, 10% of links dropped"
    )
    (tuned,) = cdabench.run_records("rwr", "demo", validation=0, trials=2, controls=False)
    assert "no validation links to tune on" in tuned.error


def test_a_suite_takes_a_list_of_each(tmp_path):
    grid = "models = 'rwr'\ndatasets = 'demo'\nprotocols = ['5fold', 'temporal']\n"
    (tmp_path / "s.toml").write_text(grid + "folds = [3, 4]\ndrop_links = [0, 0.5]")
    assert (cdabench.plan_suite(tmp_path / "s.toml").model == "rwr").sum() == 2 * 2 + 2
