"""The `phihp` controller to and from a weights file. Flying it needs no PyTorch."""

from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from flight_rl.airframe import Airframe, default_airframe
from flight_rl.control.estimation.in_flight import SharedEstimator
from flight_rl.control.phihp import altitude_prior, attitude_prior
from flight_rl.control.phihp.altitude_loop import PlanningAltitudeLoop
from flight_rl.control.phihp.attitude_loop import PlanningAttitudeLoop
from flight_rl.control.phihp.model import Model
from flight_rl.control.phihp.networks import Agent, Network
from flight_rl.control.phihp.planner import PlannerSettings
from flight_rl.control.phihp.prior import Prior
from flight_rl.control.phihp.textbook import Textbook, default_textbook, textbook_for, textbook_of
from flight_rl.control.weights import Arrays, Weights, grouped, take
from flight_rl.files import Settings, validate

KIND = "phihp"


class TrainedLoop(NamedTuple):
    """All that one loop plans with."""

    model: Model
    agent: Agent
    planner: PlannerSettings


class _StoredLoop(Settings):
    physics: bool
    value_scale: float = Field(gt=0.0)
    planner: PlannerSettings


class _Stored(Settings):
    altitude: _StoredLoop
    attitude: _StoredLoop
    textbook: Textbook = Field(default_factory=default_textbook)


def pack(
    altitude: TrainedLoop, attitude: TrainedLoop, textbook: Textbook, provenance: dict[str, Any]
) -> Weights:
    """The weights of two loops that were trained from this textbook."""
    settings: dict[str, Any] = (
        {} if textbook == default_textbook() else {"textbook": textbook.model_dump(mode="json")}
    )
    groups: dict[str, Arrays] = {}
    for name, (model, agent, planner) in (("altitude", altitude), ("attitude", attitude)):
        physics = model.parameters is not None
        settings[name] = _StoredLoop(
            physics=physics, value_scale=agent.value_scale, planner=planner
        ).model_dump()
        networks = {"residual": model.residual, "actor": agent.actor}
        networks |= {f"critic{number}": critic for number, critic in enumerate(agent.critics, start=1)}
        groups |= {f"{name}.{part}": network.arrays for part, network in networks.items() if network}
        if physics:
            groups[name] = {"parameters": np.array(model.parameters)}
    return Weights(KIND, settings, grouped(**groups), provenance)


def build_loops(
    weights: Weights, airframe: Airframe | None = None
) -> tuple[PlanningAltitudeLoop, PlanningAttitudeLoop]:
    """The loops that `pack` stored.

    On another aircraft than they were trained on, the policies stay and the models come from its airframe.
    """
    stored, airframe = validate(weights.settings, _Stored, "settings"), airframe or default_airframe()
    as_trained = textbook_for(airframe).is_alike(stored.textbook)
    textbook = stored.textbook if as_trained else textbook_of(airframe).acting_like(stored.textbook)
    altitude, attitude = (
        _unpack(weights, name, getattr(stored, name), prior, rows, as_trained)
        for name, prior, rows in (
            ("altitude", altitude_prior.AltitudePrior(textbook), altitude_prior.ROWS),
            ("attitude", attitude_prior.AttitudePrior(textbook), attitude_prior.ROWS),
        )
    )
    estimator = SharedEstimator(airframe)
    return PlanningAltitudeLoop(*altitude, estimator), PlanningAttitudeLoop(*attitude, estimator)


def _unpack(
    weights: Weights, name: str, stored: _StoredLoop, prior: Prior, rows: int, as_trained: bool
) -> TrainedLoop:
    state, action = np.ones((rows, 1), np.float32), np.zeros((prior.action_size, 1), np.float32)
    observations, inputs = len(prior.observe(state)), len(prior.residual_inputs(state, action))
    arrays = weights.arrays
    parameters = take(arrays, f"{name}.parameters", len(prior.parameters)) if stored.physics else None
    residual = _network(arrays, f"{name}.residual", inputs, len(prior.driven))
    actor = _network(arrays, f"{name}.actor", observations, len(action))
    critics = tuple(_network(arrays, f"{name}.critic{n}", observations + len(action), 1) for n in (1, 2))
    model = Model(prior, None if parameters is None else tuple(parameters.tolist()), residual)
    if not as_trained:
        model = Model(prior, tuple(prior.parameters.values()))
    return TrainedLoop(model, Agent(actor, critics, stored.value_scale), stored.planner)


def _network(arrays: Arrays, name: str, inputs: int, outputs: int) -> Network:
    """The layers `<name>.w1`, `<name>.b1` and so on, whose shapes must lead from `inputs` to `outputs`."""
    layers, number, last = {}, 0, False
    while not last:
        number += 1
        last = f"{name}.w{number + 1}" not in arrays
        layers[f"w{number}"] = take(arrays, f"{name}.w{number}", outputs if last else None, inputs)
        inputs = len(layers[f"w{number}"])
        layers[f"b{number}"] = take(arrays, f"{name}.b{number}", inputs)
    return Network({key: array.astype(np.float32) for key, array in layers.items()})
