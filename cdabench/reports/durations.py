"""Run times, which span six orders of magnitude between models."""

from cdabench.reports.text import cell


def duration(seconds: float | None) -> str:
    """Show a time in the unit that suits it."""
    if seconds is None:
        return cell(None)
    if seconds < 0.9995:
        return "<1 ms" if seconds < 0.001 else f"{seconds * 1000:.0f} ms"
    return f"{seconds:.1f} s" if seconds < 100 else f"{seconds / 60:.1f} min"
