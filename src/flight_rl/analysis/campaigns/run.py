"""A campaign from its plan to its table and report."""

from pathlib import Path

from flight_rl.analysis.campaigns.flights import flown_flights, fly_campaign, write_table
from flight_rl.analysis.campaigns.page import build_page
from flight_rl.analysis.campaigns.plan import Campaign
from flight_rl.analysis.campaigns.summary import Summary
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
    """Fly what `folder` does not yet hold, then write the table and the report, which quotes `command`."""
    with JobRunner(folder, campaign.identity(), workers=workers, scheduler=scheduler) as runner:
        fly_campaign(campaign, runner, _STAGE)
        write_table(folder / TABLE, campaign, flown_flights(campaign, runner, _STAGE))
        summary = Summary(campaign, flown_flights(campaign, runner, _STAGE))
        build_page(campaign, summary, command).write(folder / REPORT)
    return summary
