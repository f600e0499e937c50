"""What a campaign's journal holds of it, to tell it from any other."""

from typing import Any

from flight_rl import __version__
from flight_rl.analysis.campaigns.plan import Campaign
from flight_rl.plants.aircraft import DEFAULT_AIRCRAFT

# Neither changes a flight of the Citation.
_INERT: Any = {
    "description": True,
    "reference": {key: {"__all__": {"within_power"}} for key in ("altitude", "roll")},
}


def identity_of(campaign: Campaign) -> dict[str, Any]:
    """All that decides the results, by which a resumed run knows that it is the same campaign."""
    identity = {
        "flight_rl version": __version__,
        **campaign.settings.model_dump(include={"seeds", "draws", "draw_seed", "vary"}),
        "variables": list(campaign.variation.variables),
        "controllers": [(name, controller.sha256) for name, controller in campaign.controllers.items()],
        "scenarios": [
            (name, s.model_dump(exclude_defaults=True, exclude=_INERT))
            for name, s in campaign.scenarios.items()
        ],
    }
    # These are left out where they are not used, as in the journals of the first release.
    if campaign.arguments:
        identity["arguments"] = {name: own.variation.written for name, own in campaign.arguments.items()}
    if list(campaign.aircraft) != [DEFAULT_AIRCRAFT]:
        starts = [s.model_dump(exclude_unset=True) for s in campaign.scenarios.values()]
        identity["aircraft"] = [(name, each.sha256) for name, each in campaign.aircraft.items()], starts
    return identity


def upgrade_identity(stored: dict[str, Any]) -> dict[str, Any]:
    """The first release's identity of a campaign as today's, which leaves out the scenarios' descriptions."""
    for _, scenario in stored.get("scenarios", ()):
        scenario.pop("description", None)
    return stored
