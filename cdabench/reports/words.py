"""What a table shows, in plain sentences."""

from collections.abc import Iterable, Sequence

from cdabench.metrics.values import RANKING_METRIC
from cdabench.protocols.splitters import FIRST_PMID_CUTOFF
from cdabench.reports.board import ABOVE, BELOW, LIKE_CHANCE, Row, Table, above_ceiling
from cdabench.stats.inference import ALPHA
from cdabench.stats.mean_ranks import MeanRanks

NAMED = 6
_PROTOCOL_NOTES = {
    "5fold": "Random folds reward recognising a paper; for skill, see by-study and temporal.",
    "cold-circrna": "A model that uses links alone is at chance here: test circRNAs have no link.",
    "cold-disease": "A model that uses links alone is at chance here: test diseases have no link.",
    "loocv": "matched_auc is undefined with one test link per fit, so nothing is ranked.",
}
_PROTOCOL_NOTES["10fold"] = _PROTOCOL_NOTES["5fold"]


def facts(table: Table) -> str:
    """Describe the data and the test links."""
    counts, known = table.dataset.counts, table.split.facts
    ends = known["test_links"]
    sentences = [
        f"{counts['circrnas']} circRNAs, {counts['diseases']} diseases, {counts['links']} links.",
        f"Test links with both ends in training (warm): {ends['both_ends']};"
        f" one: {ends['one_end']}; neither: {ends['neither_end']}.",
    ]
    if "papers" in known:
        share = known["largest_paper_share"]
        sentences.append(f"The largest of {known['papers']} papers has {share:.1%} of the links.")
    if "cutoff" in known:
        sentences.append(f"The test links were first reported {_since(known['cutoff'])}.")
    if "overlap" in known:
        overlap = ", ".join(f"{k.replace('_', ' ')} {v}" for k, v in known["overlap"].items())
        sentences.append(f"Overlap with {known['test_dataset']}: {overlap}.")
    if known["unused_links"]:
        sentences.append(
            f"Not used in the first fold, {'as dropped, ' * bool(table.split.options.drop_links)}"
            "for want of a paper or date or as a possible duplicate: "
            f"{known['unused_links']}."
        )
    return " ".join(sentences)


def verdict(row: Row) -> str | None:
    """Say in a few words what a row's tests show."""
    if row.skill:
        return "shows skill"
    if row.unbeaten:
        return "above chance, not above every control"
    return "cannot be told from chance" if row.verdict == LIKE_CHANCE else row.verdict


def summary(table: Table) -> list[str]:
    """Say which models beat chance and the controls, and which can be told apart."""
    return [*_chance(table), *_skill(table), *_leader(table), *_caveats(table), *_controls(table)]


def cautions(table: Table) -> list[str]:
    """Say what to beware of in reading a table."""
    note = _PROTOCOL_NOTES.get(table.split.protocol)
    return [*ceiling(table), *_unscreened(table), *([note] if note else [])]


def findings(table: Table) -> list[str]:
    """Give the summary, then the cautions."""
    return [*summary(table), *cautions(table)]


def caveats(rows: Iterable[Row]) -> list[str]:
    """Return what must be said beside any claim for these runs."""
    return list(dict.fromkeys(filter(None, (row.record.model.caveat for row in rows))))


def listed(labels: Sequence[str]) -> str:
    """Join labels as "a, b and c". Of many, the last are only counted."""
    if len(labels) > NAMED + 1:
        labels = [*labels[:NAMED], f"{len(labels) - NAMED} more"]
    return " and ".join(filter(None, (", ".join(labels[:-1]), labels[-1])))


def left_out(table: Table) -> list[str]:
    """Say why each failed or skipped run has no row. Runs with one reason share a sentence."""
    labels: dict[tuple[str, str | None], list[str]] = {}
    for record in table.left_out:
        labels.setdefault((record.status, record.error), []).append(record.label)
    return [f"{', '.join(names)} {status}: {why}" for (status, why), names in labels.items()]


def across(protocol: str, ranks: MeanRanks) -> str:
    """Explain mean ranks across datasets."""
    text = f"Mean rank under {protocol} on {', '.join(ranks.datasets)}."
    if ranks.blocks < len(ranks.datasets):
        text += f" Datasets that share most of their links count once, which leaves {ranks.blocks}."
    if max(ranks.ranks.values()) - min(ranks.ranks.values()) < ranks.critical_difference:
        return f"{text} That is too few to tell any two models apart by rank."
    return f"{text} Ranks closer than {ranks.critical_difference:.1f} cannot be told apart."


def _chance(table: Table) -> list[str]:
    if not any(row.verdict for row in table.models):
        if table.models and table.split.protocol != "loocv":
            return ["There are too few independent test links for intervals or tests."]
        return []
    above = [row for row in table.models if row.verdict == ABOVE]
    below = [row for row in table.models if row.verdict == BELOW]
    sentences = [
        f"Above chance: {_names(above)}." if above else "No model is shown to beat chance."
    ]
    return sentences + ([f"Below chance: {_names(below)}."] if below else [])


def _since(cutoff: int) -> str:
    return f"in {cutoff} or later" if cutoff < FIRST_PMID_CUTOFF else f"from PMID {cutoff} on"


def _skill(table: Table) -> list[str]:
    skilled = [row for row in table.models if row.skill]
    others = [row for row in table.models if row.verdict == ABOVE and not row.skill]
    sentences = (
        [f"Shows skill, by beating every control too: {_names(skilled)}."] if skilled else []
    )
    if unbeaten := dict.fromkeys(label for row in others for label in row.unbeaten):
        sentences.append(
            f"Not shown to beat the controls ({', '.join(unbeaten)}): {_names(others)}."
        )
    elif others:
        sentences.append("No control was run, so that is no sign of skill.")
    return sentences


def _caveats(table: Table) -> list[str]:
    return caveats(row for row in table.models if row.verdict == ABOVE or row.rank == 1)


def ceiling(table: Table) -> list[str]:
    """State the ceiling of random folds, and the published figures that pass it."""
    if table.ceiling is None:
        return []
    sentences = [
        f"A model that reads only links can expect an auc of at most {table.ceiling:.3f} "
        f"on these folds of {table.dataset.name}."
    ]
    passing = [
        f"{row.record.label} ({figure:.3f})"
        for row in table.models
        if (figure := above_ceiling(row.record))
    ]
    if passing:
        sentences.append(
            f"Published above that ceiling: {', '.join(passing)}. Such a figure is unlikely from "
            "links alone under this protocol; that does not show how it arose."
        )
    return sentences


def _leader(table: Table) -> list[str]:
    tested = [row for row in table.models if row.p_leader is not None]
    if table.family > len(table.models):
        return [
            f"Ranks, tiers and p-values are those of the whole board, which has {table.family} "
            "models."
        ]
    if not tested or table.leader is None:
        return []
    level = [row for row in tested if (row.p_leader or 0) >= ALPHA]
    leader = table.leader.record.label
    if not level:
        return [f"{leader} is ahead of every other model."]
    others = "any other model" if len(level) == len(tested) > 1 else _names(level)
    return [f"The leader, {leader}, cannot be told apart from {others}."]


def _controls(table: Table) -> list[str]:
    sentences = []
    for metric in ("auc", RANKING_METRIC):
        models = [value for row in table.models if (value := row.record.mean(metric)) is not None]
        controls = [
            (value, row.record.label)
            for row in table.controls
            if (value := row.record.mean(metric)) is not None
            and (metric == "auc" or row.verdict == ABOVE)
        ]
        if models and controls and max(controls)[0] >= max(models):
            value, label = max(controls)
            sentences.append(f"No model's {metric} exceeds the control {label} ({value:.3f}).")
    return sentences


def _unscreened(table: Table) -> list[str]:
    return [
        f"{row.record.label} opened data files of its own ({', '.join(files[:NAMED])}), which "
        "were not screened for leaks."
        for row in table.rows
        if (files := row.record.model.own_files)
    ]


def _names(rows: Sequence[Row]) -> str:
    return listed([row.record.label for row in rows])
