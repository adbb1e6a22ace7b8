"""A review as a paragraph for a referee's report. It says what was measured, and accuses nobody."""

from collections.abc import Iterator, Mapping
from typing import Any

from cdabench.dataset.dataset import counts_text
from cdabench.dataset.leak_checks import Probe
from cdabench.metrics.evaluation import NO_CEILING
from cdabench.rna import kind_named

Result = Mapping[str, Any]
_NOTABLE = 0.7


def referee_paragraph(result: Result) -> str:
    """Put the result of ``review`` in words."""
    counts = counts_text(result["counts"], result["rna"], " and")
    return " ".join(
        [
            f"I examined the data ({counts}) with cdabench, under five-fold cross-validation.",
            *_files(result),
            *_baselines(result),
            *_ceiling(result),
            "These checks did not run the authors' method, and do not show how any figure arose.",
            "It would help to see results with all inputs computed from each fold's training "
            "links, with the rows shuffled, and beside such simple rules.",
        ]
    )


def _files(result: Result) -> Iterator[str]:
    leaking = [file for file in result["files"] if file["leaks"]]
    for file in leaking:
        yield (
            f"{file['file']} behaves as if computed from all links, test links included: "
            f"{file['evidence']}."
        )
        if (auc := file["alone"]["auc"]) >= _NOTABLE:
            yield f"A plain vote with it gets an AUC of {auc:.3f}."
    if leaking:
        yield "If such a file was used as it is in every fold, the figures may be optimistic."
    passed = [file for file in result["files"] if not file["leaks"]]
    for file in passed:
        yield from _unverified(file)
    if passed:
        yield "A file that passes the screen can still hold a trace of the test links."


def _unverified(file: Result) -> Iterator[str]:
    yield f"{file['file']} passes the screen for leaks, and is unverified."
    if file["probe"]:
        yield f"It alone predicts held-out links with a matched AUC of {Probe(**file['probe'])}."
    else:
        yield "Too few links can be held out to measure what it alone predicts."
    vote = f"A plain vote with it gets an AUC of {file['alone']['auc']:.3f}"
    if (matched := file["alone"]["matched_auc"]) is not None:
        vote += f" and a matched AUC of {matched:.3f}"
    yield f"{vote}."
    probed = file["probe"]["matched_auc"] if file["probe"] else 0
    if max(matched or 0, probed) >= _NOTABLE:
        yield "Such a matched AUC is high, so it would help to know how the file was made."


def _baselines(result: Result) -> Iterator[str]:
    for metric in dict.fromkeys(["auc", *result["claimed"]]):
        values = [(x[metric], k) for k, x in result["controls"].items() if x[metric] is not None]
        claim = result["claimed"].get(metric)
        against = "" if claim is None else f", against the reported {claim:g}"
        if values:
            value, name = max(values)
            shown = metric.upper() if len(metric) < 5 else metric
            yield f"In {shown}, a rule that learns nothing ({name}) gets {value:.3f}{against}."
    if result["row_order_leaks"]:
        order = result["row_order"]
        yield (
            f"The order of the file's rows alone gives an AUC of {order['auc']:.3f} and a matched "
            f"AUC of {order['matched_auc']:.3f}, so it tells of the test links."
        )


def _ceiling(result: Result) -> Iterator[str]:
    found, claims = result["ceiling"], result["claimed"]
    if found["auc"] >= NO_CEILING:
        yield "The rows differ so much that the training links alone set no bound on the AUC."
        return
    yield (
        f"A model that reads only the training links can expect an AUC of at most "
        f"{found['auc']:.3f} if a fifth of them is held back for validation, and "
        f"{found['auc_80_20']:.3f} if not. This assumes shuffled rows, no input that describes "
        f"{kind_named(result['rna']).plural}, and uniformly drawn negatives."
    )
    claim = claims.get("auc", claims.get("auc_all"))
    if claim is not None and claim > found["auc"]:
        above = "both" if claim > found["auc_80_20"] else "the first"
        verdict = "unlikely" if found["repeats_at_claim"] < 0.1 * found["repeats"] else "possible"
        yield (
            f"The reported {claim:g} is above {above}. With links held back, a scorer that is told "
            f"the test links reached it in {found['repeats_at_claim']} of {found['repeats']} "
            f"repeats, so for such a model it is {verdict} under this protocol."
        )
    elif claim is not None:
        yield f"The reported {claim:g} is within that bound."
    if others := claims.keys() - {"auc", "auc_all"}:
        yield f"The bound says nothing of {' or '.join(sorted(others))}."
