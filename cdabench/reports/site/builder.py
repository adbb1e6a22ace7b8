"""Collecting a site's pages, figures and downloads."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from cdabench.metrics.values import RANKING_METRIC
from cdabench.reports import words
from cdabench.reports.board import Row, Table
from cdabench.reports.figures import SUFFIXES, encode, pr_figure, roc_figure
from cdabench.reports.formats import render_leaderboard
from cdabench.reports.published import claim
from cdabench.reports.render import interval, p_value
from cdabench.reports.site.folder import publish
from cdabench.text import cell, duration

if TYPE_CHECKING:
    from cdabench.reports.suites.report import SuiteReport

INDEX = "index"
_ASSETS = ("cdabench.css", "cdabench.js")
_DOWNLOADS = {"csv": "results.csv", "latex": "results.tex"}
_PIXELS_PER_INCH = 100


@dataclass(frozen=True)
class Picture:
    """A figure as a page shows it. Its files are ``path`` with each of the suffixes."""

    path: str
    title: str
    caption: str
    width: int
    height: int


class Site:
    """The files of a site. They are held in memory until all can be written."""

    def __init__(self, source: Sequence[Table] | SuiteReport) -> None:
        folder = files(__package__) / "templates"
        self._files = {name: (folder / name).read_text("utf-8").encode() for name in _ASSETS}
        for form, name in _DOWNLOADS.items():
            self._files[name] = render_leaderboard(source, form).encode()
        self._slugs = {INDEX}
        self._templates = Environment(
            loader=PackageLoader(__package__),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        self._templates.filters.update(cell=cell, duration=duration, p_value=p_value)
        self._templates.globals.update(
            RANKING_METRIC=RANKING_METRIC,
            SUFFIXES=SUFFIXES,
            DOWNLOADS=_DOWNLOADS,
            claim=claim,
            interval=interval,
            words=words,
        )

    def slug(self, text: str) -> str:
        """Turn any text into a name, new to this site, that is safe in paths and addresses."""
        base = re.sub("[^a-z0-9]+", "-", text.lower())[:70].strip("-") or "page"
        numbered = (f"{base}-{number}" if number > 1 else base for number in count(1))
        slug = next(name for name in numbered if name not in self._slugs)
        self._slugs.add(slug)
        return slug

    def page(self, slug: str, template: str, **context: Any) -> None:
        """Add a page."""
        self._files[f"{slug}.html"] = (
            self._templates.get_template(template).render(context).encode()
        )

    def picture(self, name: str, figure: Figure | None, title: str, caption: str) -> Picture | None:
        """Add a figure in every format, if there is one."""
        if figure is None:
            return None
        path = f"figures/{name}"
        self._files |= {f"{path}.{suffix}": encode(figure, suffix) for suffix in SUFFIXES}
        width, height = (round(side * _PIXELS_PER_INCH) for side in figure.get_size_inches())
        return Picture(path, title, caption, width, height)

    def curves(self, slug: str, rows: Sequence[Row]) -> list[Picture | None]:
        """Add the ROC and precision-recall curves of some runs."""
        caption = "Test links against as many sampled unknown pairs, averaged over the folds."
        return [
            self.picture(f"{slug}.{name}", draw(rows), title, f"{caption} The key gives {area}.")
            for name, draw, title, area in (
                ("roc", roc_figure, "ROC curves", "auc"),
                ("pr", pr_figure, "Precision-recall curves", "aupr"),
            )
        ]

    def write(self, folder: Path) -> Path:
        """Write every file, and return the path of the first page."""
        publish(self._files, folder)
        return folder / f"{INDEX}.html"
