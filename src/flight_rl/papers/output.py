"""What the reports and tables of all reproductions share."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from flight_rl.analysis.report import Report
from flight_rl.analysis.tables import write_csv

REPORT = "report.html"
FORMAT_VERSION = 1


def start_page(title: str, quick: bool) -> Report:
    """A report, which warns first if its run was a quick one."""
    page = Report(title)
    if quick:
        page.paragraph(
            "This is a quick run. Its trainings and flights are tokens, and its numbers mean nothing."
        )
    return page


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a CSV file whose last column is its format's version."""
    write_csv(path, (*header, "format_version"), ((*row, FORMAT_VERSION) for row in rows))
