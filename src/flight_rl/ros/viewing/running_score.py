"""The tracking error so far, from the steps that a viewer has seen."""

import numpy as np

from flight_rl.control.interface import STATES, SURFACES
from flight_rl.flight.score import Score
from flight_rl.ros.viewing.sampler import Snapshot

_NO_COMMAND = np.zeros(len(SURFACES))  # No viewer shows control activity.


class RunningScore:
    """As the simulator does, it scores each state against the reference of the step before."""

    def __init__(self) -> None:
        self._score: Score | None = None
        self._previous: Snapshot | None = None

    def add(self, snapshot: Snapshot) -> None:
        """Count a snapshot, unless it is a repeat. A reset starts the score anew."""
        previous, self._previous = self._previous, snapshot
        if snapshot.restarted:
            self._score = None
        elif previous and previous.state.tick < snapshot.state.tick:
            self._score = self._score or Score(previous.reference.pitch is not None)
            state = np.array([getattr(snapshot.state, name) for name in STATES])
            self._score.add(previous.reference, _NO_COMMAND, state)

    def channel_nmae_percent(self) -> dict[str, float]:
        """The nMAE of each tracked channel; empty before the first step."""
        return self._score.channel_nmae_percent() if self._score else {}
