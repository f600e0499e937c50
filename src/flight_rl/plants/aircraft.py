"""From an aircraft's name to its plant. A name is a built-in one, an aircraft file, or `my_plant.py:Name`."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TypeAlias

import citation_sim
from flight_rl.airframe import Airframe, default_airframe
from flight_rl.errors import InputError
from flight_rl.files import CONFIG, built_in_names, read_yaml, suggest, validate, warn_if_hidden
from flight_rl.paths import written_path
from flight_rl.plants.aircraft_file import AircraftFile
from flight_rl.plants.citation import CitationPlant, citation_airframe
from flight_rl.plants.equipped import EquippedPlant, SurveyedAircraft
from flight_rl.plants.interface import Plant
from flight_rl.plants.jsbsim_dynamics import JsbsimDynamics
from flight_rl.plants.jsbsim_model import own_model, shared_folders, shipped_model
from flight_rl.plants.users import users_plant
from flight_rl.user_code import CodeName

DEFAULT_AIRCRAFT = "citation"

AircraftLike: TypeAlias = str | os.PathLike[str] | Plant | Any
"""A name, a plant, or a user's equations of motion."""

_SHIPPED_COEFFICIENTS = "shipped"
_AIRCRAFT_KEPT = 32


def aircraft_source(name: str | os.PathLike[str], folder: Path = Path()) -> str:
    """The name as it is found from any working directory. It imports nothing."""
    text, built_in = os.fspath(name).strip(), built_in_names("aircraft")
    if isinstance(name, str) and text.lower() in built_in:
        if (folder / text).is_file():
            warn_if_hidden(text, folder)
        return text.lower()
    if os.path.isfile(path := folder / written_path(text)):  # noqa: PTH113 (never raises)
        return str(path.resolve())
    if code := CodeName.parse(text, folder):
        return str(code)
    raise InputError(
        f"the aircraft {text!r} is neither a file nor built in; {suggest(text.lower(), built_in)}. "
        "For another of JSBSim's, give a file with the keys jsbsim, altitude_m and airspeed_mps"
    )


def refuse_code(name: str, where: object) -> None:
    """Refuse an aircraft that is Python, where the name did not come from the user."""
    if _code(name):
        raise InputError(f"{where}: aircraft: {name!r} would run code; give it with --aircraft instead")


def cruise_of(source: str) -> tuple[float, float]:
    """The altitude and airspeed at which an aircraft's flights start, unless a scenario gives them."""
    if source == DEFAULT_AIRCRAFT or _code(source):
        airframe = load_airframe(source)
        return airframe.altitude, airframe.airspeed
    file = _read(source)
    return file.altitude_m, file.airspeed_mps


def aircraft_files(source: str) -> list[Path]:
    """The user's files that an aircraft file stands for, itself first; none for a built-in one, or code."""
    if source in built_in_names("aircraft") or _code(source):
        return []
    file, path = _read(source), Path(source)
    if file.jsbsim and (model := own_model(path.parent / written_path(file.jsbsim))):
        folders = (model.parent, *shared_folders(model).values())
        near = (f for folder in folders for pattern in ("*.xml", "*/*.xml") for f in folder.glob(pattern))
        return [path, *sorted({model, *near})]
    if file.coefficients in (None, _SHIPPED_COEFFICIENTS):
        return [path]
    return [path, (path.parent / written_path(str(file.coefficients))).resolve()]


def load_plant(aircraft: AircraftLike = DEFAULT_AIRCRAFT) -> Plant:
    """A new plant, or the one given. This runs the code that a name of the form `my_plant.py:Name` means."""
    if not isinstance(aircraft, str | os.PathLike):
        name = getattr(aircraft, "__name__", getattr(aircraft, "name", type(aircraft).__name__))
        with _naming(name):
            return users_plant(aircraft, name)
    source = aircraft_source(aircraft)
    if source == DEFAULT_AIRCRAFT:
        return CitationPlant(source, default_airframe())
    if code := _code(source):
        given = code.load()
        with _naming(source):
            return users_plant(given, source)
    return _plant_maker(
        source, tuple(path.read_bytes() for path in aircraft_files(source) if path.is_file())
    )()


def load_airframe(aircraft: AircraftLike = DEFAULT_AIRCRAFT) -> Airframe:
    """What a controller may know of that aircraft."""
    return load_plant(aircraft).airframe


def survey_airframe(aircraft: str) -> Airframe:
    """As `load_airframe`, but the Citation's too is found afresh, not read from `config/airframes`."""
    source = aircraft_source(aircraft)
    return _plant_maker(source, ())().airframe if source == DEFAULT_AIRCRAFT else load_airframe(source)


@lru_cache(_AIRCRAFT_KEPT)
def _plant_maker(source: str, contents: tuple[bytes, ...]) -> Callable[[], Plant]:
    """Surveys an aircraft once. `contents` are those of its files, so that an edit is noticed."""
    file, label, folder = _read(source), Path(source).stem, Path(source).parent
    cruise = file.altitude_m, file.airspeed_mps
    is_own = source not in built_in_names("aircraft")
    with _naming(source):
        if file.jsbsim:
            model = (is_own and own_model(folder / written_path(file.jsbsim))) or shipped_model(file.jsbsim)
            build = partial(JsbsimDynamics, model, file.properties, *cruise)
            return partial(EquippedPlant, source, SurveyedAircraft(label, build, file))
        coefficients = None
        if file.coefficients != _SHIPPED_COEFFICIENTS:
            coefficients = citation_sim.Coefficients.load(folder / written_path(str(file.coefficients)))
        airframe = file.over(citation_airframe(label, *cruise, coefficients))
        return partial(CitationPlant, source, airframe, coefficients)


def _read(source: str) -> AircraftFile:
    path = CONFIG / "aircraft" / f"{source}.yaml" if source in built_in_names("aircraft") else Path(source)
    if path.suffix.lower() in (".xml", ".json", ".py"):
        raise InputError(
            f"{path}: give an aircraft file in YAML, which names this under jsbsim or coefficients, "
            "or Python as FILE.py:Name"
        )
    return validate(read_yaml(path), AircraftFile, path)


def _code(name: str) -> CodeName | None:
    return None if os.path.isfile(name) else CodeName.parse(name)  # noqa: PTH113


@contextmanager
def _naming(aircraft: str) -> Iterator[None]:
    try:
        yield
    except (InputError, citation_sim.InputError) as error:
        raise InputError(f"{aircraft}: {error}") from None
