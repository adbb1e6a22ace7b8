"""Static sites that open from a folder or any web server, and request nothing from elsewhere."""

from cdabench.reports.site.boards import write_site
from cdabench.reports.site.suites import write_suite_site

__all__ = ["write_site", "write_suite_site"]
