"""The paragraphs of a paper that say how its results were made, with their citations."""

from collections.abc import Callable, Iterator, Sequence

from cdabench.importing.registry import dataset_sources
from cdabench.metrics.values import RESAMPLES
from cdabench.models.registry import is_in_shipped_plugins
from cdabench.protocols.splitters import PROTOCOLS
from cdabench.records.schema import Record
from cdabench.reports import provisos
from cdabench.reports.bibliography import Bibliography
from cdabench.reports.board import Row
from cdabench.reports.labels import joined, shown
from cdabench.reports.latex import escape_latex
from cdabench.reports.publishable import replacements
from cdabench.reports.sections import SuiteReport

_HELD_OUT = {
    "5fold": "holds out links at random",
    "10fold": "holds out links at random",
    "loocv": "holds out one link at a time",
    "cold-circrna": "holds out all links of the tested RNAs",
    "cold-disease": "holds out all links of the tested diseases",
    "by-study": "holds out all links of the tested papers",
    "temporal": "tests on the links that were first reported from a cut-off on",
    "development": "cross-validates on the links from before a cut-off, and reads no later link",
    "external": "tests on the links that only a second dataset has",
}
_METRICS = (
    "AUC and AUPR set the test links against sampled unknown pairs. Matched AUC is how often a "
    "test link outscores, for its disease, the RNA of another test link that is as well studied "
    "and named alike; chance is 0.5. Its 95% intervals and paired tests come from a cluster "
    f"bootstrap with {RESAMPLES} resamples, and p-values are corrected by Holm's method."
)


def methods_latex(report: SuiteReport, references: Bibliography) -> str:
    """Return a subsection on the data, the protocols, the models and the metrics of a report."""
    rows = [row for section in report.sections for row in section.rows]
    if not rows:
        return ""
    sources = dataset_sources(report.sections[0].workspace)

    def dataset(name: str, typed: str) -> str:
        source = sources.get(typed.casefold())
        return references.cite(name, source.manifest.citation if source and source.manifest else "")

    def model(name: str) -> str:
        return references.cite(name, report.citations.get(name, ""))

    records = [row.record for row in rows]
    data = [*_data(records, dataset), *map(escape_latex, _protocols(records))]
    studies = [study for section in report.sections for study in section.studies]
    if databases := dict.fromkeys(name for study in studies for name in study.databases):
        data.append(f"Case studies were looked up in {joined([dataset(x, x) for x in databases])}.")
    paragraphs = [" ".join(data), " ".join(_models(rows, model)), escape_latex(_METRICS)]
    # Lists of names with citations break badly, so the spaces may stretch.
    text = "\n\n".join(paragraphs)
    return f"\\subsection{{Experimental setup}}\n\n\\begin{{sloppypar}}\n{text}\n\\end{{sloppypar}}"


def _data(records: Sequence[Record], cited: Callable[[str, str], str]) -> Iterator[str]:
    described: dict[str, None] = {}
    for record in records:
        data = record.dataset
        options = record.split.options
        kind = "the synthetic dataset " if data.synthetic else ""
        details = escape_latex(data.size)
        if options.test_dataset:
            tested = cited(record.split.facts["test_dataset"], options.test_dataset)
            details += f"; the test links are from {tested}"
        described[f"{kind}{cited(data.name, options.dataset)} ({details})"] = None
    versions = sorted({record.versions.get("cdabench", "") for record in records} - {""})
    tool = escape_latex(f"cdabench {joined(versions)}" if versions else "cdabench")
    yield f"The experiments were run with {tool} on {joined(list(described))}."


def _protocols(records: Sequence[Record]) -> Iterator[str]:
    """Describe each protocol as its first run had it. The tables name any other settings."""
    first = {record.split.protocol: record for record in reversed(records)}
    for name in dict.fromkeys(record.split.protocol for record in records):
        split = first[name].split
        if name not in PROTOCOLS:
            continue
        details = []
        if PROTOCOLS[name].folds:
            details.append(f"{len(first[name].folds) // split.repeats} folds")
        if split.repeats > 1:
            details.append(f"{split.repeats} repeats")
        if name == "temporal":
            details.append(f"cut-off {split.facts['cutoff']}")
        details.append(f"seed {split.seed}")
        details.append(f"links to sampled unknown pairs 1:{shown(split.options.negatives)}")
        yield f"The protocol {name} {_HELD_OUT[name]} ({', '.join(details)})."
    yield "A table names any other settings that it has."
    yield "All models had the same folds, and were given no test link."
    yield from provisos.outdated(records)


def _models(rows: Sequence[Row], cited: Callable[[str], str]) -> Iterator[str]:
    records = [row.record for row in rows]
    models = [record.model for record in records]
    names = list(dict.fromkeys(model.name for model in models))
    yield f"The {'models were' if names[1:] else 'model was'} {joined(list(map(cited, names)))}."
    sentences = []
    shipped = {x.name for x in models if is_in_shipped_plugins(x.kind)}
    if shipped:
        others = [name for name in names if name not in shipped]
        subject = f"Except for {joined(others)}, they" if others else "They"
        sentences.append(f"{subject} ran as cdabench implements them, not as the cited programs.")
    sentences.append("Parameters had their default values, unless a table gives others.")
    if tuned := list(dict.fromkeys(model.name for model in models if model.trials)):
        sentences.append(
            f"The tuned runs of {joined(tuned)} chose theirs on the validation links of each fold."
        )
    if reduced := list(dict.fromkeys(x.name for x in models if x.reduced and not x.changed)):
        sentences.append(f"The default size of {joined(reduced)} is below the published one.")
    if official := list(dict.fromkeys(row.record.model.name for row in rows if row.official)):
        sentences.append(
            f"Results of {_counted(official)} were taken from cdabench's official records of the "
            "same folds."
        )
    sentences += [*replacements(records), *provisos.unverified(records)]
    yield from map(escape_latex, [*sentences, *provisos.refused(records)])


def _counted(names: Sequence[str]) -> str:
    return joined(names) if len(names) <= 6 else f"{len(names)} of the models"
