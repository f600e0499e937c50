"""Controllers and aircraft in forms that can be sent to a worker on another machine."""

import hashlib
import inspect
import os
import pickle
import sys
import tempfile
import uuid
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import cloudpickle

from flight_rl.airframe import Airframe
from flight_rl.control.interface import Controller
from flight_rl.control.registry import ControllerLike, load_controller, users_definitions, weights_path
from flight_rl.control.spec import ControllerSpec
from flight_rl.control.weights import WEIGHTS_FILE, load_weights
from flight_rl.errors import FlightRlError, InputError
from flight_rl.plants.aircraft import aircraft_files
from flight_rl.user_code import CodeName

_unpacked: dict[str, tempfile.TemporaryDirectory[str]] = {}


def unpack(files: Mapping[str, bytes]) -> Path:
    """A folder that holds these files, by their relative paths, for as long as this process runs."""
    key = hashlib.sha256(pickle.dumps(dict(files))).hexdigest()
    if key not in _unpacked:
        folder = tempfile.TemporaryDirectory(prefix="flight_rl-")
        for name, content in files.items():
            Path(folder.name, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder.name, name).write_bytes(content)
        _unpacked.setdefault(key, folder)
    return Path(_unpacked[key].name)


@dataclass(frozen=True)
class PortableCode:
    """A user's code with its source files."""

    name: CodeName
    sources: Mapping[str, bytes] = field(repr=False)

    @classmethod
    def pack(cls, name: CodeName) -> "PortableCode":
        """Read the sources once."""
        return cls(name, name.sources())

    def locate(self) -> CodeName:
        """The packed code: in its own folder, beside its data, if it is there unedited; or else a copy."""
        with suppress(InputError, OSError):
            if self.name.sources() == self.sources:
                return self.name
        return replace(self.name, folder=unpack(self.sources))


@dataclass(frozen=True)
class PortableController:
    """A controller with its weights and source files, or a pickled object, so that no disk need be shared."""

    spec: ControllerSpec
    weights_sha256: str
    source_sha256: str
    weights: bytes | None = field(default=None, repr=False)
    code: PortableCode | None = None
    pickled: bytes | None = field(default=None, repr=False)
    state_sha256: str = ""  # of what a pickled object holds

    @classmethod
    def pack(cls, controller: ControllerLike, airframe: Airframe | None = None) -> "PortableController":
        """Read a controller once, refusing one that would not fly."""
        if isinstance(controller, str | os.PathLike):
            controller = ControllerSpec.parse(controller)
        if isinstance(controller, ControllerSpec) and controller.built_in:
            # These need no trial, which spares this process numba.
            path = weights_path(controller)
            return cls(controller, load_weights(path).sha256() if path else "", "")
        loaded = load_controller(controller, airframe=airframe)
        hashes = loaded.weights_sha256, loaded.source_sha256
        if isinstance(controller, ControllerSpec):
            path = weights_path(controller) if controller.weights else None
            code = PortableCode.pack(controller.code) if controller.code else None
            return cls(controller, *hashes, path.read_bytes() if path else None, code)
        try:
            pickled = _pickle_with_source(controller)
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(f"{loaded.name} cannot be sent to a worker ({error}); give its class") from None
        return cls(ControllerSpec(loaded.name), *hashes, pickled=pickled, state_sha256=_state(controller))

    @property
    def sha256(self) -> str:
        """The hashes of all that decides how it flies, besides flight_rl and its arguments."""
        return " ".join(filter(None, (self.weights_sha256, self.source_sha256, self.state_sha256)))

    def with_arguments(self, arguments: Mapping[str, Any]) -> "PortableController":
        """The same code with these keyword arguments too."""
        return replace(self, spec=self.spec.with_arguments(arguments))

    def load(self, low_pass_filter: bool = False, airframe: Airframe | None = None) -> Controller:
        """A new controller, with exactly the weights and the source that were packed."""
        if self.pickled is not None:
            given = pickle.loads(self.pickled)
        else:
            weights = None if self.weights is None else unpack({WEIGHTS_FILE: self.weights})
            given = replace(self.spec, weights=weights, code=self.code.locate() if self.code else None)
        controller = load_controller(given, airframe=airframe, low_pass_filter=low_pass_filter)
        controller.source_sha256 = self.source_sha256
        # A user's arguments may choose other weights.
        if controller.weights_sha256 != self.weights_sha256 and not self.spec.arguments:
            raise FlightRlError(
                f"this worker has other weights for {self.spec.name}; install the same flight_rl"
            )
        return controller


@dataclass(frozen=True)
class PortableAircraft:
    """A built-in aircraft's name, a user's aircraft file with those that it reads, or a user's plant."""

    source: str
    files: Mapping[Path, bytes] = field(repr=False)
    code: PortableCode | None

    @classmethod
    def pack(cls, source: str) -> "PortableAircraft":
        """Read the files of the aircraft that `aircraft_source` gave."""
        files = {path.resolve(): path.read_bytes() for path in aircraft_files(source)}
        code = None if files else CodeName.parse(source)
        return cls(source, files, PortableCode.pack(code) if code else None)

    @property
    def sha256(self) -> str:
        """The hash of the user's files."""
        return hashlib.sha256(
            b"\0".join((self.code.sources if self.code else self.files).values())
        ).hexdigest()

    def locate(self) -> str:
        """The name of exactly what was packed: the original if it is there unedited, or else a copy."""
        if self.code:
            return str(self.code.locate())
        if all(path.is_file() and path.read_bytes() == content for path, content in self.files.items()):
            return self.source
        root = os.path.commonpath([path.parent for path in self.files])
        copies = {str(path.relative_to(root)): content for path, content in self.files.items()}
        return str(unpack(copies) / next(iter(copies)))


def _pickle_with_source(given: Any) -> bytes:
    """Pickle an object with the code that it uses from the user's modules, which a worker may not have."""
    files: set[Path] = set()
    for definition in users_definitions(given):
        file = Path(getattr(inspect.getmodule(definition), "__file__", None) or "")
        if file.suffix == ".py" and not {"site-packages", "dist-packages"} & set(file.parts):
            root = file.parents[definition.__module__.count(".") + (file.stem == "__init__")]
            files |= {root / name for name in CodeName(root, str(file.relative_to(root)), "").sources()}
    own = [
        m
        for m in list(sys.modules.values())
        if Path(getattr(m, "__dict__", {}).get("__file__") or "") in files
    ]
    with ExitStack() as registered:
        for module in set(own):
            cloudpickle.register_pickle_by_value(module)
            registered.callback(cloudpickle.unregister_pickle_by_value, module)
        return bytes(cloudpickle.dumps(given))


def _state(controller: object) -> str:
    """A hash that is the same for the same object in another run, or never the same if there is none."""
    try:
        return hashlib.sha256(pickle.dumps(controller)).hexdigest()
    except (pickle.PicklingError, AttributeError, TypeError):
        return uuid.uuid4().hex
