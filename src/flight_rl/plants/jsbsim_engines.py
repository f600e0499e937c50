"""The levers of a JSBSim model's engines: throttle, mixture and propeller."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from citation_sim import TIME_STEP
from flight_rl.errors import InputError

_SPIN_UP_STEPS = np.geomspace(1e-5, TIME_STEP, 300)  # s; a propeller's torque has no bound at rest
_STARTING_THROTTLE = 0.7
_THIN_AIR_FT = 10_000.0
_LEANED = 1.1  # the richest mixture, in pressure ratios, that counts as leaned


class Engines:
    """From the left engine to the right. A lever that is among the `given` properties is left alone."""

    def __init__(self, fdm: Any, given: Collection[str]) -> None:
        self._fdm = fdm
        self.count: int = fdm.get_propulsion().get_num_engines()
        if not self.count:
            raise InputError("it has no engine, so it cannot fly level")
        manager = fdm.get_property_manager()
        from_left = sorted(range(self.count), key=lambda n: fdm[f"propulsion/engine[{n}]/y-position"])

        def free_levers(kind: str) -> list[str]:
            names = (f"fcs/{kind}-cmd-norm[{n}]" for n in from_left)
            return [name for name in names if name not in given and name.removesuffix("[0]") not in given]

        # Some models read FlightGear's throttle instead of JSBSim's.
        self._throttles = [
            (engine, manager.get_node(name).set_double_value)
            for engine, n in enumerate(from_left)
            for name in (f"/controls/engines/engine[{n}]/throttle", f"fcs/throttle-cmd-norm[{n}]")
            if manager.hasNode(name)
        ]
        self._propellers = free_levers("advance")
        self._mixtures = self._not_automatic(free_levers("mixture"))

    def set_throttles(self, throttle: Sequence[float]) -> None:
        for engine, write in self._throttles:
            write(throttle[engine])

    def set_propellers(self, lever: float) -> None:
        """From 0 for the lowest speed to 1 for the highest."""
        for name in self._propellers:
            self._fdm[name] = lever

    def lean(self) -> None:
        """Keep the ratio of fuel to air that a rich mixture has at sea level."""
        for name in self._mixtures:
            self._fdm[name] = min(self._fdm["atmosphere/delta"], 1.0)

    def start(self) -> None:
        """In small steps, since a governed propeller overshoots and stops in JSBSim's own start."""
        fdm = self._fdm
        self.set_throttles([_STARTING_THROTTLE] * self.count)
        self.lean()
        fdm.set_dt(_SPIN_UP_STEPS[0])
        fdm.run()
        for engine in range(self.count):
            fdm.get_propulsion().get_engine(engine).init_running()
        for step in _SPIN_UP_STEPS:
            fdm.set_dt(step)
            fdm.run()
        fdm.set_dt(TIME_STEP)

    def _not_automatic(self, mixtures: list[str]) -> list[str]:
        """Set these levers to rich, and give those whose engine does not then lean itself in thin air."""
        fdm = self._fdm
        for name in mixtures:
            fdm[name] = 1.0
        fdm["ic/h-sl-ft"] = _THIN_AIR_FT
        fdm.run_ic()
        leaned = _LEANED * fdm["atmosphere/delta"]
        return [name for name in mixtures if not 0 < fdm[name.replace("-cmd-", "-pos-")] < leaned]
