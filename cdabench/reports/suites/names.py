"""What a section calls its runs: by their variant, and by the parameters that tell them apart."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from cdabench.reports.headings import shown
from cdabench.suites.expansion import Planned

_LONGEST = 40
"""If names would be longer, and all give the same parameters, they give only the values."""


class RunNames:
    """The names of a section's runs. Unlike a label, a name spells out a default value."""

    def __init__(self, runs: Sequence[Planned]) -> None:
        self._runs = runs
        self.models = list(dict.fromkeys(run.model.name for run in runs))
        values: dict[tuple[str, str], set[str]] = defaultdict(set)
        for run in runs:
            for key, value in run.model:
                values[run.model.name, key].add(shown(value))
        self._varied = {key for key, found in values.items() if len(found) > 1}
        self._bare: tuple[str, ...] = ()
        axes = {tuple(self._apart(run)) for run in runs}
        if len(axes) == 1 and max(len(_listed(self._apart(run))) for run in runs) > _LONGEST:
            self._bare = axes.pop()

    def _apart(self, run: Planned) -> dict[str, Any]:
        return {k: v for k, v in run.settings.items() if (run.model.name, k) in self._varied}

    def of(self, run: Planned, without: Collection[str] = ()) -> str:
        """Name a run, leaving out the parameters ``without``."""
        varied = {key: value for key, value in self._apart(run).items() if key not in without}
        bare = tuple(varied) == self._bare
        values = " / ".join(map(shown, varied.values())) if bare else _listed(varied)
        parts = [part for part in (run.variant, values) if part]
        named = [run.model.name] * (len(self.models) > 1 or not parts)
        return ", ".join([*named, *parts, *[f"tuned {run.trials}"] * bool(run.trials)])

    def key(self) -> list[str]:
        """Give the parameters that the names leave out."""
        fixed: dict[str, dict[str, Any]] = defaultdict(dict)
        for run in self._runs:
            model = run.model.name
            fixed[model] |= {
                k: v for k, v in run.settings.items() if (model, k) not in self._varied
            }
        variants = {
            f"{run.variant}: {_listed(run.grid.variants[run.variant]) or 'the defaults'}": None
            for run in self._runs
            if run.variant
        }
        sentences = [f"Every run of {k} has {_listed(each)}." for k, each in fixed.items() if each]
        sentences += [f"A name gives {' / '.join(self._bare)}."] * bool(self._bare)
        return sentences + [f"{'; '.join(variants)}."] * bool(variants)


def _listed(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{key} = {shown(value)}" for key, value in settings.items())
