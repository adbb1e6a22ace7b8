"""An audit in plain words."""

from cdabench.reports.audits import NOTABLE, target_metric
from cdabench.stats.inference import ALPHA, CHANCE, estimate
from cdabench.workflows.audit.conditions import Audit


def summary(audit: Audit) -> str:
    """Say what the model scores safely, which mistakes inflate it, and how it compares."""
    safe = audit.safe.mean("auc")
    if safe is None:
        return f"{audit.safe.label} failed with no mistake made. {audit.safe.error}"
    parts = [
        _opening(audit, safe),
        _skill(audit),
        _controls(audit, safe),
        _inflation(audit, safe),
        _published(audit),
    ]
    return " ".join(filter(None, parts))


def _opening(audit: Audit, auc: float) -> str:
    model, figure = audit.safe.model, f"{audit.safe.label} has an AUC of {auc:.3f}."
    leaks = "".join(f"The input {name} leaks: {why}. " for name, why in audit.leaks.items())
    if model.own_files:
        return (
            f"{leaks}{figure} It opens data files of its own ({', '.join(model.own_files)}), which "
            "may restate the links, so no figure here is free of leaks. Give them with --input."
        )
    caveat = " cdabench cannot see whether a program opens other files." * model.unwatched
    if leaks:
        return f"{leaks}With the rows of such inputs shuffled, {figure}{caveat}"
    return (
        f"Given only its fold's folder, {figure}{caveat}"
        if caveat
        else f"Evaluated safely, {figure}"
    )


def _skill(audit: Audit) -> str:
    found = estimate(audit.safe)
    if found is None:
        return ""
    side = "above" if found.value > CHANCE else "below"
    verdict = f"is {side} chance" if found.p < ALPHA else "cannot be told from chance"
    return f"Its matched AUC, {found.value:.3f} ({found.low:.3f} to {found.high:.3f}), {verdict}."


def _controls(audit: Audit, safe: float) -> str:
    text = ""
    if controls := [(auc, r.label) for r in audit.controls if (auc := r.mean("auc")) is not None]:
        text = "The best control, {1}, has an AUC of {0:.3f}. ".format(*max(controls))
    if (rewired := audit.rewired.mean("auc")) is not None:
        lesson = (
            ", so its AUC owes nothing to which links are real" if rewired > safe - NOTABLE else ""
        )
        text += f"On rewired links the model has {rewired:.3f}{lesson}."
    return text.strip()


def _inflation(audit: Audit, safe: float) -> str:
    values = [(r.mean("auc") or 0, r.mistake) for r in audit.leaky[:-1]]
    raised = [f"{name} ({auc:.3f})" for auc, name in sorted(values)[::-1] if auc > safe + NOTABLE]
    if not raised:
        return f"No single mistake raises its AUC by more than {NOTABLE}."
    return f"These mistakes inflate its AUC: {'; '.join(raised)}."


def _published(audit: Audit) -> str:
    model = audit.safe.model
    metric = target_metric(audit.safe)
    if metric is None:
        return ""
    target = model.published[metric]
    text = f"The published {metric} of {target:.4f}"
    text += "" if model.published_on_this_data else ", which is for other data,"
    if not audit.smallest:
        return f"{text} is not reached under any of these conditions."
    if audit.smallest[0] is audit.safe:
        return f"{text} is reached, to within {NOTABLE}, with no mistake."
    sets = "; or ".join(f"{each.mistake} ({each.mean(metric):.3f})" for each in audit.smallest)
    return (
        f"{text} is reached, to within {NOTABLE}, with {sets}, and with no smaller set of "
        "mistakes. That describes this implementation, not how the paper got its figure."
    )
