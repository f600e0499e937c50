"""Finding and loading one of JSBSim's models, so that it opens no port and writes no file."""

import importlib
import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from citation_sim import TIME_STEP
from flight_rl.errors import InputError, require_extra
from flight_rl.files import suggest
from flight_rl.plants.jsbsim_errata import CORRECTED_FILES, corrected

EARTH_RADIUS = 6_371_020.0  # m
MAX_MODEL_BYTES = 32 * 2**20

_MOST_MISSING_PROPERTIES = 100
# JSBSim takes sockets and logs from these children of the main file's root alone; a `child` is another model.
_REMOVED = ("input", "output", "child", "planet")
# A round Earth that does not turn, so that a state which is not integrated stands still.
_PLANET = f"""<planet>
  <equatorial_radius unit="M">{EARTH_RADIUS}</equatorial_radius>
  <polar_radius unit="M">{EARTH_RADIUS}</polar_radius>
  <rotation_rate unit="RAD/SEC">0</rotation_rate>
  <GM unit="M3/SEC2">{9.80665 * EARTH_RADIUS**2}</GM>
  <J2>0</J2>
</planet>"""


def own_model(path: Path) -> Path | None:
    """The main file of the user's model, given as that file, with or without `.xml`, or as its folder."""
    for file in (path, Path(f"{path}.xml"), path / f"{path.resolve().name}.xml"):
        if os.path.isfile(file):  # noqa: PTH113 (never raises)
            return file.resolve()
    if not os.path.isdir(path):  # noqa: PTH112
        return None
    mains = [file for file in sorted(path.glob("*.xml")) if _is_main_file(file)]
    if len(mains) > 1:
        raise InputError(
            f"{path} holds the models {', '.join(file.name for file in mains)}; name one of them"
        )
    return mains[0].resolve() if mains else None


def _is_main_file(file: Path) -> bool:
    with suppress(OSError, ElementTree.ParseError, LookupError, UnicodeError), file.open("rb") as stream:
        _, root = next(ElementTree.iterparse(stream, ["start"]))
        return bool(root.tag.endswith("fdm_config"))
    return False


def shipped_model(name: str) -> Path:
    """The main file of a model that comes with JSBSim, in any letter case."""
    files = sorted((_jsbsim_root() / "aircraft").glob("*/*.xml"))
    models = {file.stem.lower(): file for file in files if file.stem == file.parent.name}
    if name.lower() not in models:
        remedy = suggest(name.lower(), list(models))
        raise InputError(f"{name!r} is neither a model's file or folder nor one of JSBSim's; {remedy}")
    return models[name.lower()]


def shared_folders(model: Path) -> dict[str, Path]:
    """`engine` and `systems`, where a model stands in a tree like JSBSim's: `aircraft/NAME/NAME.xml`."""
    tree = model.parent.parent
    folders = (tree.parent / "engine", tree.parent / "systems") if tree.name == "aircraft" else ()
    return {folder.name: folder for folder in folders if folder.is_dir()}


def load_model(model: Path) -> Any:
    """A new `jsbsim.FGFDMExec` at 100 Hz, which prints nothing."""
    root, jsbsim = _jsbsim_root(), _jsbsim()

    class Log(jsbsim.FGLogger):  # type: ignore[misc,name-defined]
        errors = ""

        def message(self, message: str) -> None:
            if jsbsim.LogLevel.ERROR <= self.log_level <= jsbsim.LogLevel.FATAL:
                self.errors = (self.errors + message)[-500:]

    jsbsim.set_logger(log := Log())
    jsbsim.FGJSBBase().debug_lvl = 0
    fdm = jsbsim.FGFDMExec(str(root))
    fdm.set_dt(TIME_STEP)
    folders = {"engine": root / "engine", "systems": root / "systems"} | shared_folders(model)
    with tempfile.TemporaryDirectory() as temporary:
        fdm.set_output_path(temporary)  # Gone once loaded, so that a state file has nowhere to go.
        copy = Path(temporary).resolve() / model.stem
        tree = _stripped(model)
        _correct_engines(tree, model.parent, folders["engine"], copy.parent)
        tree.write(f"{copy}.xml", encoding="utf-8")
        # The copy is named from the model's own folder, where JSBSim then finds the files that it includes.
        paths = (os.path.relpath(copy, model.parent), model.parent, folders["engine"], folders["systems"])
        try:
            if fdm.load_model_with_paths(*map(str, paths), False):
                fdm["propulsion/fuel_freeze"] = 1  # Many a model's tanks are only filled by FlightGear.
                _define_missing_properties(fdm)
                return fdm
        except RuntimeError as error:
            log.errors += f" {error}" if str(error).strip() not in log.errors else ""
    raise InputError(f"JSBSim cannot run {model}: {' '.join(log.errors.split())}")


def _define_missing_properties(fdm: Any) -> None:
    """Many models read properties that only FlightGear sets, such as a pushback's. They become 0."""
    for _ in range(_MOST_MISSING_PROPERTIES):
        try:
            fdm.run_ic()
            return
        except RuntimeError as error:
            if not (missing := re.search(r"The property (\S+) does not exist", str(error))):
                raise
            fdm[missing[1]] = 0.0
            fdm.resume_integration()
    fdm.run_ic()


def _stripped(model: Path) -> "ElementTree.ElementTree[Any]":
    try:
        if model.stat().st_size > MAX_MODEL_BYTES:
            raise InputError(f"{model}: larger than the limit of {MAX_MODEL_BYTES >> 20} MiB")
        root = ElementTree.fromstring(corrected(model))
    except OSError as error:
        raise InputError(f"{model}: {error.strerror}") from None
    except (ElementTree.ParseError, LookupError, UnicodeError) as error:
        raise InputError(f"{model}: not XML ({error})") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag != "fdm_config":
        raise InputError(f"{model}: holds <{root.tag}>; give the model's main file, which holds <fdm_config>")
    root[:] = [*(child for child in root if child.tag not in _REMOVED), ElementTree.fromstring(_PLANET)]
    return ElementTree.ElementTree(root)


def _correct_engines(tree: "ElementTree.ElementTree[Any]", own: Path, shared: Path, scratch: Path) -> None:
    """Point the model to corrected copies of its engines and propellers, which JSBSim seeks in this order."""
    for part in tree.iterfind("propulsion//*[@file]"):
        name = f"{part.get('file', '').removesuffix('.xml')}.xml"
        files = (own / name, own / "Engines" / name, shared / name) if name in CORRECTED_FILES else ()
        if file := next(filter(Path.is_file, files), None):
            (scratch / name).write_bytes(corrected(file))
            part.set("file", str(scratch / name))


def _jsbsim() -> Any:
    require_extra("jsbsim", "jsbsim")
    return importlib.import_module("jsbsim")


def _jsbsim_root() -> Path:
    return Path(_jsbsim().get_default_root_dir())
