"""The sentences that say what a board shows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from cdabench.metrics.values import RANKING_METRIC
from cdabench.protocols.splitters import FIRST_PMID_CUTOFF
from cdabench.reports import provisos
from cdabench.reports.board import ABOVE, BELOW, LIKE_CHANCE, Board, Row, by_metric
from cdabench.reports.labels import joined
from cdabench.reports.power import POWER
from cdabench.reports.published import above_ceiling
from cdabench.reports.rankings import ProtocolRanks
from cdabench.stats import ALPHA

NAMED = 6
_PROTOCOL_NOTES = {
    "5fold": "Random folds reward recognising a paper; for skill, see by-study and temporal.",
    "cold-circrna": "A model that uses links alone is at chance here: test {rnas} have no link. "
    "These folds reward recognising a paper; for skill, see by-study and temporal.",
    "cold-disease": "A model that uses links alone is at chance here: test diseases have no link.",
    "development": "These folds are for designing a model. A claim of skill needs temporal.",
    "loocv": "matched_auc is undefined with one test link per fit, so nothing is ranked.",
}
_PROTOCOL_NOTES["10fold"] = _PROTOCOL_NOTES["5fold"]


def facts(board: Board) -> str:
    """Describe the data and the test links."""
    known = board.split.facts
    ends = known["test_links"]
    sentences = [
        f"{board.dataset.size}.",
        f"Test links with both ends in training (warm): {ends['both_ends']};"
        f" one: {ends['one_end']}; neither: {ends['neither_end']}.",
    ]
    if "papers" in known:
        share = known["largest_paper_share"]
        sentences.append(f"The largest of {known['papers']} papers has {share:.1%} of the links.")
    if "cutoff" in known and board.split.protocol == "temporal":
        cutoff = known["cutoff"]
        since = f"in {cutoff} or later" if cutoff < FIRST_PMID_CUTOFF else f"from PMID {cutoff} on"
        sentences.append(f"The test links were first reported {since}.")
    if "overlap" in known:
        overlap = ", ".join(f"{k.replace('_', ' ')} {v}" for k, v in known["overlap"].items())
        sentences.append(f"Overlap with {known['test_dataset']}: {overlap}.")
    if restated := known.get("restated_links"):
        sentences.append(f"Not scored, since a training link nearly restates them: {restated}.")
    if known["unused_links"]:
        dropped = "as dropped, " if board.split.options.drop_links else ""
        sentences.append(
            f"Not used in the first fold, {dropped}for want of a paper or date or as a possible "
            f"duplicate: {known['unused_links']}."
        )
    return " ".join(sentences)


def verdict(row: Row) -> str | None:
    """Say in a few words what a row's tests show."""
    if row.record.model.allowed_inputs:
        return provisos.UNRANKED
    if row.skill:
        return "shows skill"
    if row.beats_controls:
        words = "above chance and every control"
    elif row.unbeaten:
        words = "above chance, not above every control"
    elif row.verdict == LIKE_CHANCE:
        words = "cannot be told from chance"
    elif row.verdict:
        words = row.verdict
    else:
        return None
    return provisos.qualified(words, row.record)


def summary(board: Board) -> list[str]:
    """Say which models beat chance and the controls, and which can be told apart."""
    claims = caveats(row for row in board.models if row.verdict == ABOVE or row.rank == 1)
    return [*_chance(board), *_skill(board), *_leader(board), *claims, *_controls(board)]


def cautions(board: Board) -> list[str]:
    """Say what to beware of in reading a board."""
    rnas = board.dataset.kind.plural
    notes = [_PROTOCOL_NOTES.get(board.split.protocol, "").format(rnas=rnas)]
    if board.dataset.is_reference:
        notes.append(f"This board is of {rnas}, and has no part in the ranking for circRNAs.")
    return [*ceiling(board), *_unscreened(board), *filter(None, [*notes, board.dataset.caveat])]


def findings(board: Board) -> list[str]:
    """Give the summary, what the board could detect, and then what to beware of."""
    records = [row.record for row in board.rows]
    notices = [*provisos.unverified(records), *provisos.refused(records)]
    return [*summary(board), *_power(board), *notices, *cautions(board)]


def _power(board: Board) -> list[str]:
    if (power := board.power) is None:
        return []
    every = sum(board.split.facts["test_links"].values())
    sentences = [
        f"The ranking rests on about {power.matched_links} of the {every} test links: "
        "those in some match."
    ]
    if power.lead_over_chance and power.lead_between_models:
        sentences.append(
            f"The smallest lead that this board would detect {POWER:.0%} of the time is about "
            f"{power.lead_over_chance:.3f} over chance, and {power.lead_between_models:.3f} "
            "between two models."
        )
    return sentences


def caveats(rows: Iterable[Row]) -> list[str]:
    """Return what must be said beside any claim for these runs."""
    return list(dict.fromkeys(filter(None, (row.record.model.caveat for row in rows))))


def listed(labels: Sequence[str]) -> str:
    """Join labels as "a, b and c". Of many, the last are only counted."""
    if len(labels) > NAMED + 1:
        labels = [*labels[:NAMED], f"{len(labels) - NAMED} more"]
    return joined(labels)


def left_out(board: Board) -> list[str]:
    """Say why each failed or skipped run has no row. Runs with one reason share a sentence."""
    labels = defaultdict(list)
    for record in board.left_out:
        labels[record.status, record.error].append(record.label)
    return [f"{', '.join(names)} {status}: {why}" for (status, why), names in labels.items()]


def across(ranking: ProtocolRanks) -> str:
    """Explain mean ranks across datasets."""
    ranks = ranking.means
    said = provisos.provisos(row.record for row in ranking.rows)
    text = " ".join([*said, f"Mean rank under {ranking.protocol} on {', '.join(ranks.datasets)}."])
    if ranks.blocks < len(ranks.datasets):
        text += f" Datasets that share most of their links count once, which leaves {ranks.blocks}."
    if max(ranks.ranks.values()) - min(ranks.ranks.values()) < ranks.critical_difference:
        return f"{text} That is too few to tell any two models apart by rank."
    return f"{text} Ranks closer than {ranks.critical_difference:.1f} cannot be told apart."


def _chance(board: Board) -> list[str]:
    if not any(row.verdict for row in board.models):
        if board.models and board.split.protocol != "loocv":
            return ["There are too few independent test links for intervals or tests."]
        return []
    above = [row for row in board.models if row.verdict == ABOVE]
    below = [row for row in board.models if row.verdict == BELOW]
    sentences = [
        f"Above chance: {_names(above)}." if above else "No model is shown to beat chance."
    ]
    return sentences + ([f"Below chance: {_names(below)}."] if below else [])


def _skill(board: Board) -> list[str]:
    skilled = [row for row in board.models if row.skill]
    others = [row for row in board.models if row.verdict == ABOVE and not row.beats_controls]
    sentences = []
    if skilled:
        sentences.append(f"Shows skill, by beating every control too: {_names(skilled)}.")
    if unverified := [row for row in board.models if row.beats_controls and not row.skill]:
        sentences.append(f"Above every control too: {_names(unverified)}.")
    for unbeaten in dict.fromkeys(tuple(row.unbeaten) for row in others):
        rows = [row for row in others if tuple(row.unbeaten) == unbeaten]
        sentences.append(
            f"Not shown to beat the controls ({', '.join(unbeaten)}): {_names(rows)}."
            if unbeaten
            else "No control was run, so that is no sign of skill."
        )
    return sentences


def ceiling(board: Board) -> list[str]:
    """State the ceiling of random folds, and the published figures that pass it."""
    if board.ceiling is None:
        return []
    sentences = [
        f"A model that reads only links can expect an auc of at most {board.ceiling:.3f} "
        f"on these folds of {board.dataset.name}."
    ]
    passing = [
        f"{row.label} ({figure:.3f})"
        for row in board.models
        if (figure := above_ceiling(row.record))
    ]
    if passing:
        sentences.append(
            f"Published above that ceiling: {', '.join(passing)}. Such a figure is unlikely from "
            "links alone under this protocol; that does not show how it arose."
        )
    return sentences


def _leader(board: Board) -> list[str]:
    tested = [row for row in board.models if row.p_leader is not None]
    if board.tested > len(board.models):
        return [
            f"Ranks, tiers and p-values are those of the whole board, which has {board.tested} "
            "models."
        ]
    if not tested or board.leader is None:
        return []
    level = [row for row in tested if (row.p_leader or 0) >= ALPHA]
    leader = board.leader.marked_label
    if not level:
        return [f"{leader} is ahead of every other model."]
    others = "any other model" if len(level) == len(tested) > 1 else _names(level)
    return [f"The leader, {leader}, cannot be told apart from {others}."]


def control_ahead(runs: Sequence[Row], controls: Sequence[Row], metric: str) -> str | None:
    """Name the highest control with its value, if there are runs and none of them exceeds it."""
    ours = by_metric(runs, metric)
    theirs = by_metric(controls, metric)
    if not ours or not theirs or ours[0][0] > theirs[0][0]:
        return None
    value, control = theirs[0]
    return f"the control {control.label} ({value:.3f})"


def _controls(board: Board) -> list[str]:
    above = [row for row in board.controls if row.verdict == ABOVE]
    return [
        f"No model's {metric} exceeds {control}."
        for metric, controls in {"auc": board.controls, RANKING_METRIC: above}.items()
        if (control := control_ahead(board.models, controls, metric))
    ]


def _unscreened(board: Board) -> list[str]:
    return [
        f"{row.label} opened data files of its own ({', '.join(files[:NAMED])}), which "
        "were not screened for leaks."
        for row in board.rows
        if (files := row.record.model.own_files)
    ]


def _names(rows: Sequence[Row]) -> str:
    return listed([row.marked_label for row in rows])
