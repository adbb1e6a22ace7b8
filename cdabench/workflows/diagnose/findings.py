"""The sentences of a diagnosis. Each quotes the figure that it rests on."""

from collections.abc import Iterator

from cdabench.reports.labels import joined
from cdabench.reports.provisos import provisos
from cdabench.stats import ALPHA, CHANCE, Estimate, holm, paired
from cdabench.workflows.diagnose.evidence import HOST_GENE_SUM, OF_HOST_GENES
from cdabench.workflows.diagnose.groups import ALL, COLD, WARM
from cdabench.workflows.diagnose.result import Measured
from cdabench.workflows.diagnose.shortcuts import TOGETHER

NEARLY_ALL = 0.9
MANY = 0.25
LARGE_DROP = 0.05


def findings(found: Measured) -> dict[str, str]:
    """Return each finding that applies, under a key that does not change with its wording."""
    writers = (_overall, _shortcuts, _cold_links, _diseases, _leader, _remedy, _next_run)
    said = dict(finding for write in writers for finding in write(found))
    if marks := provisos([found.run]):
        said["provisos"] = " ".join(marks)
    return said


type _Findings = Iterator[tuple[str, str]]


def _shown(test: Estimate, form: str = ".3f") -> str:
    return f"{test.value:{form}} (95% CI {test.low:{form}} to {test.high:{form}})"


def _is_above(test: Estimate | None) -> bool:
    return test is not None and test.low > CHANCE


def _overall(found: Measured) -> _Findings:
    if ALL not in found.groups or (test := found.groups[ALL].own.test) is None:
        yield "too_few_links", "There are too few matched test links for a confidence interval."
    elif _is_above(test):
        yield "above_chance", f"Matched AUC is {_shown(test)}, and that interval lies above chance."
    elif test.high < CHANCE:
        yield "below_chance", f"Matched AUC is {_shown(test)}, and that interval lies below chance."
    else:
        yield "like_chance", f"Matched AUC is {_shown(test)}, which cannot be told from chance."


def _shortcuts(found: Measured) -> _Findings:
    share, left = found.shortcuts[TOGETHER].values()
    own = found.run.mean("auc") or CHANCE
    if share is None:
        yield "constant", "The model gives every unknown pair the same score."
    elif _follows_degrees(found):
        text = (
            f"The scores only follow the numbers of training links, which explain {share:.0%} of "
            f"their variance and give the plain AUC of {own:.3f}. Matched AUC holds those numbers "
            "equal."
        )
        yield "only_degrees", text
    elif left is not None and own - left >= max((own - CHANCE) / 2, LARGE_DROP):
        text = (
            f"Plain AUC falls from {own:.3f} to {left:.3f} when the numbers of training links are "
            "held equal, so it says little about this model."
        )
        yield "auc_from_degrees", text


def _follows_degrees(found: Measured) -> bool:
    return (found.shortcuts[TOGETHER]["variance"] or 0) > 0.999


def _cold_links(found: Measured) -> _Findings:
    cold, warm = found.groups.get(COLD), found.groups.get(WARM)
    if cold is None or cold.links < MANY * found.groups[ALL].links or _is_above(cold.own.test):
        return
    is_tied = (cold.ties or 0) >= NEARLY_ALL
    warm_works = warm is not None and _is_above(warm.own.test)
    is_blind = _follows_degrees(found) or found.shortcuts[TOGETHER]["variance"] is None
    if is_blind or not (is_tied or warm_works):
        return
    text = (
        f"Cold links are the main cause of a low score. For {cold.links} of the "
        f"{found.groups[ALL].links} matched test links, the {found.run.dataset.kind.label} or the "
        f"disease has no training link. There the model has {cold.own.value:.3f}"
    )
    text += f", and {cold.ties:.0%} of its comparisons are ties." if is_tied else "."
    if warm:
        text += f" On warm links it has {warm.own.value:.3f}."
    yield "cold_links", text


def _diseases(found: Measured) -> _Findings:
    tests = {
        g.name: x.own.test for g, x in found.groups.items() if g.by == "disease" and x.own.test
    }
    corrected = holm([test.p for test in tests.values()])
    good = {
        name: test
        for (name, test), p in zip(tests.items(), corrected, strict=True)
        if p < ALPHA and test.value > CHANCE
    }
    # A disease with few links can miss significance although the model does as well on it.
    floor = min((test.low for test in good.values()), default=0)
    worse = [name for name, test in tests.items() if name not in good and test.high < floor]
    if good and worse:
        named = joined([f"{name} ({test.value:.3f})" for name, test in good.items()])
        text = (
            f"The skill differs between diseases. It is above chance for {named}, and clearly "
            f"lower for {len(worse)} of the other {len(tests) - len(good)} groups of diseases."
        )
        yield "some_diseases", text


def _leader(found: Measured) -> _Findings:
    if found.leader is None or (gap := paired(found.run, found.leader)) is None:
        return
    verdict = "That is significant." if gap.p < ALPHA else "That is not significant."
    name = found.leader.label
    yield "leader", f"The difference from {name} is {_shown(gap, '+.3f')}. {verdict}"


def _remedy(found: Measured) -> _Findings:
    judged = found.remedies
    if not judged.gains:
        return
    clear = [x for x in judged.gains if x.test and x.test.p < ALPHA and x.value > 0]
    name, value, test = (clear or judged.gains)[0]
    if not (clear and test):
        text = (
            f"No input gives a significant gain on the {judged.links} links. The largest is "
            f"{value:+.3f}, from {name}."
        )
        yield "no_remedy", text
        return
    to = "chance" if judged.base is None else "these scores"
    gain = f"adds {_shown(test, '+.3f')} to {to} on {judged.links} links"
    if name == HOST_GENE_SUM or name in OF_HOST_GENES:
        source = "The sum of their inputs" if name == HOST_GENE_SUM else f"The input {name}"
        text = (
            f"Use host genes, which are known even for circRNAs without a link. {source} {gain}. "
            "The model gene-votes shows how."
        )
        yield "use_host_genes", text
    else:
        verb = "Make more use of" if name in found.run.model.inputs else "Try"
        yield "use_input", f"{verb} the input {name}. It {gain}."


def _next_run(found: Measured) -> _Findings:
    if found.remedies.links == "development" and found.run.split.protocol != "development":
        text = (
            "Apart from the table of inputs, these figures come from test links, so do not design "
            "your model on them. Run and diagnose it under the protocol development."
        )
        yield "design_elsewhere", text
