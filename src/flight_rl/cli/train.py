"""`flight-rl train`."""

import shlex
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from flight_rl.errors import InputError, require_extra


def train(
    preset: Annotated[
        str | None,
        typer.Argument(metavar="[PRESET]", help="A YAML file, or a built-in name. [default: hybrid]"),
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
) -> None:
    """Train a controller from a preset, and print the folder to give to `fly --controller`."""
    if resume is not None and (preset, seed, out) != (None, None, None):
        raise InputError("--resume takes the preset and the seed from its folder; give it alone")
    require_extra("torch", "train")
    require_extra("tensorboard", "train")
    from flight_rl.files import locate, new_folder
    from flight_rl.learning import run_folder
    from flight_rl.learning.presets import read_preset

    if resume is None:
        preset, seed = preset or "hybrid", seed or 0
        command = shlex.join(["flight-rl", "train", preset, "--seed", str(seed)])
        path = locate(preset, "controllers")
        training = _training(read_preset(path), path)
        if out is not None and (out.expanduser() / run_folder.REQUEST_FILE).exists():
            raise InputError(f"{out} already holds a training; choose a new folder, or give it to --resume")
        folder = new_folder(out, f"train-{path.stem}")
    else:
        folder = resume.expanduser()
        request = run_folder.read_request(folder)
        seed, command = request.seed, request.command
        training = _training(request.preset, folder / run_folder.REQUEST_FILE)

    quoted = shlex.quote(str(folder))
    print(f"Training into {folder}", file=sys.stderr)
    try:
        training(folder, seed, command=command, progress=True)
    except KeyboardInterrupt:
        print(f"Interrupted. Go on with: flight-rl train --resume {quoted}", file=sys.stderr)
        raise
    print(f"Fly it with: flight-rl fly --controller {quoted}", file=sys.stderr)
    print(folder)


def _training(keys: dict[str, Any], source: Path) -> Callable[..., object]:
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
