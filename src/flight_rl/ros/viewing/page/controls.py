"""The page's buttons and forms. The simulator checks every request, so the page repeats none of its rules."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, get_args

import viser

from flight_rl.errors import InputError
from flight_rl.flight.faults import Fault, FaultKind, Sensor, Surface, fault_keys
from flight_rl.flight.references import MAX_ROLL_DEG
from flight_rl.ros.viewing.page.remote import Remote

_SPEEDS = {"0.25x": 0.25, "1x": 1.0, "4x": 4.0, "10x": 10.0, "Max": 0.0}
_TARGETS = {"surface": get_args(Surface), "sensor": get_args(Sensor), "engine": ("left", "right")}
_TIMES = ("at_s", "until_s")
_ANY = "all"
# What a form starts with for a key that its kind of fault needs.
_SUGGESTED = {
    "factor": 0.3,
    "limit_deg": 2,
    "angle_deg": 2,
    "aft_m": 0.25,
    "fraction": 0.5,
    "size_deg": 10,
    "size_dps": 5,
    "size_m": 100,
    "size_mps": 20,
    "every_s": 60,
    "rate_dps": 1,
    "amplitude_deg": 1,
    "frequency_hz": 1,
}
_SET_POINTS = {"altitude_m": "Altitude, m", "airspeed_mps": "Airspeed, m/s", "heading_deg": "Heading, deg"}


def add_time_controls(gui: viser.GuiApi, remote: Remote) -> None:
    """Pause, step and speed, which a playback has too."""
    _buttons(
        gui,
        remote,
        "Time",
        {name.capitalize(): partial(remote.call, name) for name in ("pause", "resume", "step")},
    )
    _buttons(
        gui, remote, "Speed", {label: partial(remote.set_speed, speed) for label, speed in _SPEEDS.items()}
    )


def add_flight_controls(gui: viser.GuiApi, remote: Remote) -> viser.GuiButtonGroupHandle:
    """Start again, or end with a result."""
    return _buttons(
        gui, remote, "Flight", {"Reset": partial(remote.call, "reset"), "Stop": partial(remote.call, "stop")}
    )


def add_learning_controls(gui: viser.GuiApi, remote: Remote) -> None:
    """Switch learning, or return to the frozen policy."""
    switch = partial(remote.call, "set_learning")
    _buttons(gui, remote, "Learning", {"On": partial(switch, data=True), "Off": partial(switch, data=False)})
    gui.add_button("Revert to the frozen policy").on_click(_handler(remote, partial(remote.call, "revert")))


def add_set_point_controls(gui: viser.GuiApi, remote: Remote) -> None:
    """A slider that banks at once, and fields for the other set-points."""
    limit = round(MAX_ROLL_DEG)
    bank = gui.add_slider("Bank, deg", -limit, limit, 1, 0, hint="Positive is right wing down.")
    bank.on_update(_handler(remote, lambda: remote.hold(bank_deg=float(bank.value))))
    hint = "Leave it empty to keep the present one."
    fields = {key: gui.add_text(label, "", hint=hint) for key, label in _SET_POINTS.items()}

    def hold() -> None:
        if not (numbers := _numbers(fields)):
            raise InputError("give an altitude, an airspeed or a heading")
        remote.hold(**numbers)

    # Not a viser form: its Enter drops keystrokes that come just before, and 2100 m would become 210.
    gui.add_button("Hold").on_click(_handler(remote, hold))


class FaultForm:
    """Any fault, with the keys of a scenario file. Only those that its kind takes are shown."""

    def __init__(self, gui: viser.GuiApi, remote: Remote) -> None:
        self._remote = remote
        self._kind = gui.add_dropdown("kind", get_args(FaultKind), initial_value="inverted")
        self._targets = {key: gui.add_dropdown(key, options) for key, options in _TARGETS.items()}
        amounts = [key for key in Fault.model_fields if key not in ("kind", *_TARGETS, *_TIMES)]
        self._amounts = {key: gui.add_text(key, "") for key in amounts}
        with gui.add_folder("Later, or for a while", expand_by_default=False):
            self._times = {key: gui.add_text(key, "", hint="Seconds of flight time.") for key in _TIMES}
        gui.add_button("Inject fault", color="red").on_click(_handler(remote, self._inject))
        self._cleared = gui.add_dropdown(
            "to clear", (_ANY, *(name for names in _TARGETS.values() for name in names), *get_args(FaultKind))
        )
        gui.add_button("Clear faults", color="gray").on_click(_handler(remote, self._clear))
        self._kind.on_update(_handler(remote, self._fit))
        self._targets["sensor"].on_update(_handler(remote, self._fit))
        self._fit()

    def _fit(self) -> None:
        needed, optional = fault_keys(self._kind.value, self._targets["sensor"].value)
        for key, choice in self._targets.items():
            choice.visible = key in needed | optional
        for key, field in self._amounts.items():
            field.label = f"{key} (optional)" if key in optional else key
            field.value = str(_SUGGESTED.get(key, "")) if key in needed else ""  # type: ignore[misc]
            field.visible = key in needed | optional  # last, so that the suggestion replaces nothing typed

    def _inject(self) -> None:
        targets = {key: choice.value for key, choice in self._targets.items() if choice.visible}
        numbers = _numbers(self._amounts | self._times)
        self._remote.call("inject_fault", kind=self._kind.value, **targets, **numbers)

    def _clear(self) -> None:
        chosen = self._cleared.value
        key = "kind" if chosen in get_args(FaultKind) else "target"
        self._remote.call("clear_fault", **{} if chosen == _ANY else {key: chosen})


def _numbers(fields: Mapping[str, viser.GuiTextHandle]) -> dict[str, float]:
    """The numbers in those fields that are shown and filled in."""
    numbers = {}
    for key, field in fields.items():
        if field.visible and (text := field.value.strip()):
            try:
                numbers[key] = float(text.replace("\N{MINUS SIGN}", "-"))
            except ValueError:
                numbers[key] = math.nan
            if not math.isfinite(numbers[key]):
                raise InputError(f"{key} must be a plain number such as 0.3 or 2100, not {text!r}")
    return numbers


def _buttons(
    gui: viser.GuiApi, remote: Remote, label: str, actions: Mapping[str, Callable[[], None]]
) -> viser.GuiButtonGroupHandle:
    group = gui.add_button_group(label, list(actions))
    group.on_click(_handler(remote, lambda: actions[group.value]()))
    return group


def _handler(remote: Remote, action: Callable[[], None]) -> Callable[[Any], Any]:
    """viser runs coroutines in the order of their events, and plain functions in a pool of threads."""

    async def handle(_: Any) -> None:
        try:
            action()
        except InputError as refusal:
            remote.report(str(refusal), False)

    return handle
