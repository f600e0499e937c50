"""`flight-rl train`."""

import shlex
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from flight_rl.cli.output import NewFolder, users_code
from flight_rl.errors import InputError, require_extra
from flight_rl.paths import typed_path

DEFAULT_PRESET = "hybrid"


def train(
    preset: Annotated[
        str | None,
        typer.Argument(
            metavar="[PRESET]",
            help="A YAML file, or a built-in name. [default: hybrid; with --aircraft, tune]",
        ),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**32 - 1, help="One seed gives the same weights. [default: 0]")
    ] = None,
    out: NewFolder = None,
    resume: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Go on with the interrupted training in this folder.")
    ] = None,
    aircraft: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A built-in name, a file or FILE.py:Name. [default: the preset's]"),
    ] = None,
) -> None:
    """Train a controller from a preset, and print the folder to give to `fly --controller`."""
    if resume is not None and (seed, out) != (None, None):
        raise InputError("--resume takes the seed from its folder; give it alone")
    require_extra("torch", "train")
    require_extra("tensorboard", "train")
    from flight_rl.control.spec import folder_text
    from flight_rl.learning.presets import named_code
    from flight_rl.learning.run_folder import REQUEST_FILE, read_request
    from flight_rl.outputs import new_folder

    typed = ([preset] if preset else []) + (["--aircraft", aircraft] if aircraft else [])
    resume, out = (path and typed_path(path) for path in (resume, out))
    keys, source = _stored_preset(resume) if resume and not typed else _named_preset(preset, aircraft)
    training = _training(keys, source)
    if resume is not None:
        request = read_request(resume)
        folder, seed, command = resume, request.seed, request.command
    elif out is not None and (out / REQUEST_FILE).exists():
        raise InputError(f"{out} already holds a training; choose a new folder, or give it to --resume")
    else:
        folder, seed = new_folder(out, f"train-{source.stem}"), seed or 0
        command = shlex.join(["flight-rl", "train", *(typed or [DEFAULT_PRESET]), "--seed", str(seed)])

    print(f"Training into {folder}", file=sys.stderr)
    try:
        with users_code():
            weights = training(folder, seed, command=command, progress=True)
    except KeyboardInterrupt:
        if (folder / REQUEST_FILE).exists():
            again = shlex.join([*(typed if named_code(keys) else ()), "--resume", folder_text(folder)])
            print(f"Go on with: flight-rl train {again}", file=sys.stderr)
        raise
    finally:
        if out is None and resume is None:
            with suppress(OSError):
                folder.rmdir()  # which only goes if the training never began
    print(f"Fly it with: {_fly_command(folder_text(folder), weights.provenance['preset'])}", file=sys.stderr)
    print(folder_text(folder))


def _named_preset(name: str | None, aircraft: str | None) -> tuple[dict[str, Any], Path]:
    from flight_rl.files import locate
    from flight_rl.learning.presets import TUNING_PRESET, read_preset

    path = locate(name or (TUNING_PRESET if aircraft else DEFAULT_PRESET), "controllers")
    return read_preset(path, aircraft), path


def _stored_preset(folder: Path) -> tuple[dict[str, Any], Path]:
    from flight_rl.learning.presets import named_code
    from flight_rl.learning.run_folder import REQUEST_FILE, read_request

    keys = read_request(folder).preset
    if code := named_code(keys):
        raise InputError(
            f"{folder} was trained with {', '.join(map(str, code.values()))}, and code runs only where you "
            "name it; repeat the first command's PRESET and --aircraft along with --resume"
        )
    return keys, folder / REQUEST_FILE


def _fly_command(folder: str, keys: dict[str, Any]) -> str:
    from flight_rl.learning.presets import named_code
    from flight_rl.plants.aircraft import DEFAULT_AIRCRAFT

    wiring = named_code(keys).get("controller.wiring")
    words = ["flight-rl", "fly", "--controller", f"{folder}@{wiring}" if wiring else folder]
    if (aircraft := keys.get("aircraft", DEFAULT_AIRCRAFT)) != DEFAULT_AIRCRAFT:
        words += ["--aircraft", aircraft]
    return shlex.join(words)


def _training(keys: dict[str, Any], source: Path) -> Callable[..., Any]:
    """Check a preset's keys, and return its method's training function with the preset filled in."""
    from flight_rl.files import suggest, validate

    method = str(keys.get("method", "sac")).lower()
    if method == "sac":
        from flight_rl.learning.presets import Preset

        preset = validate(keys, Preset, source)  # a mistake is reported before PyTorch loads
        from flight_rl.learning import pipeline

        return partial(pipeline.train, preset)
    if method == "phihp":
        from flight_rl.learning.phihp import aircraft, training

        return partial(training.train, validate(keys, aircraft.PhihpPreset, source))
    raise InputError(f"{source}: method: {method!r} is unknown; {suggest(method, ['sac', 'phihp'])}")
