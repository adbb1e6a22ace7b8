"""The site of a suite's report: one page, with a section for each title."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from cdabench.files import PathLike
from cdabench.reports.figures import bars_figure
from cdabench.reports.site.builder import INDEX, Picture, Site
from cdabench.reports.suites import lines

if TYPE_CHECKING:
    from cdabench.reports.suites.report import Panel, SuiteReport


def write_suite_site(report: SuiteReport, folder: PathLike) -> Path:
    """Write the site of a suite's report, and return the path of its page. See ``write_site``."""
    site = Site(report)
    sections = []
    for section in report.sections:
        slug = site.slug(section.title)
        panels = []
        for panel in section.panels:
            name = site.slug(f"{slug} {panel.title}") if section.panels[1:] else slug
            panels.append((panel, name, _bars(site, name, panel), site.curves(name, panel.rows)))
        sections.append((section.title, slug, panels))
    site.page(INDEX, "suite.html", report=report, sections=sections, lines=lines)
    return site.write(Path(folder))


def _bars(site: Site, name: str, panel: Panel) -> Picture | None:
    caption = "The bars and numbers are ours, and the dashed line is chance."
    return site.picture(f"{name}.bars", bars_figure(panel), "Runs side by side", caption)
