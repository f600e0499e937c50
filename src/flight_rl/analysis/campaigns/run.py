"""A campaign from its plan to its table and report."""

from pathlib import Path

from flight_rl.analysis.campaigns.comparison import Comparison
from flight_rl.analysis.campaigns.flights import flown_flights, fly_campaign, write_table
from flight_rl.analysis.campaigns.identity import identity_of, upgrade_identity
from flight_rl.analysis.campaigns.page import build_page
from flight_rl.analysis.campaigns.plan import Campaign
from flight_rl.analysis.campaigns.summary import Summary
from flight_rl.analysis.campaigns.tables import build_tables
from flight_rl.jobs.runner import JobRunner

TABLE = "flights.csv"
REPORT = "report.html"
_STAGE = "flights"


def run_campaign(
    campaign: Campaign,
    folder: Path,
    command: str = "flight-rl campaign FILE",
    *,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Summary:
    """Fly what `folder` does not yet hold, then write the tables and the report, which quotes `command`."""
    with JobRunner(
        folder, identity_of(campaign), workers=workers, scheduler=scheduler, upgrade=upgrade_identity
    ) as runner:
        fly_campaign(campaign, runner, _STAGE)
        write_table(folder / TABLE, campaign, flown_flights(campaign, runner, _STAGE))
        summary = Summary(campaign, flown_flights(campaign, runner, _STAGE))
        comparison = Comparison(campaign, summary)
        tables = build_tables(campaign, summary, comparison)
        (folder / "tables").mkdir(exist_ok=True)
        for name, table in tables.items():
            table.write(folder / "tables" / f"{name}.csv")
        build_page(campaign, summary, comparison, tables, command).write(folder / REPORT, runner.compute)
    return summary
