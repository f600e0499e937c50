"""`flight-rl train`."""

import shlex
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from flight_rl.errors import InputError, require_extra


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
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new or empty folder. [default: one under runs/]")
    ] = None,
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
    from flight_rl.files import locate, new_folder
    from flight_rl.learning import run_folder
    from flight_rl.learning.presets import TUNING_PRESET, named_code, read_preset
    from flight_rl.plants.aircraft import DEFAULT_AIRCRAFT

    named = [preset] * (preset is not None) + ["--aircraft", aircraft] * (aircraft is not None)
    request = None if resume is None else run_folder.read_request(resume.expanduser())
    if resume is None or request is None or named:
        preset = preset or ("hybrid" if aircraft is None else TUNING_PRESET)
        source = locate(preset, "controllers")
        keys = read_preset(source, aircraft)
    else:
        source, keys = resume / run_folder.REQUEST_FILE, request.preset
        if code := named_code(keys):
            raise InputError(
                f"{resume} was trained with {', '.join(map(str, code.values()))}, and code runs only "
                "where you name it; give --resume the first command's PRESET and --aircraft too"
            )
    training = _training(keys, source)
    if resume is not None and request is not None:
        folder, seed, command = resume.expanduser(), request.seed, request.command
    else:
        if out is not None and (out.expanduser() / run_folder.REQUEST_FILE).exists():
            raise InputError(f"{out} already holds a training; choose a new folder, or give it to --resume")
        folder, seed = new_folder(out, f"train-{source.stem}"), seed or 0
        command = shlex.join(["flight-rl", "train", *map(str, named or [preset]), "--seed", str(seed)])

    code = named_code(keys)
    print(f"Training into {folder}", file=sys.stderr)
    try:
        weights = training(folder, seed, command=command, progress=True)
    except KeyboardInterrupt:
        if (folder / run_folder.REQUEST_FILE).exists():
            again = ["flight-rl", "train", *map(str, named if code else ()), "--resume", folder_text(folder)]
            print(f"Interrupted. Go on with: {shlex.join(again)}", file=sys.stderr)
        raise
    finally:
        if out is None and resume is None:
            with suppress(OSError):
                folder.rmdir()  # which only goes if the training never began
    controller = folder_text(folder) + (
        f"@{code['controller.wiring']}" if "controller.wiring" in code else ""
    )
    flown = weights.provenance["preset"].get("aircraft", DEFAULT_AIRCRAFT)
    fly = ["flight-rl", "fly", "--controller", controller] + ["--aircraft", flown] * (
        flown != DEFAULT_AIRCRAFT
    )
    print(f"Fly it with: {shlex.join(fly)}", file=sys.stderr)
    print(folder_text(folder))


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
