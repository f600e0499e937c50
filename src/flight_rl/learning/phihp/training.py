"""`flight-rl train phihp`."""

from pathlib import Path

from flight_rl import __version__
from flight_rl.control.phihp.controller import pack
from flight_rl.control.weights import WEIGHTS_FILE, Weights, load_weights, save_weights
from flight_rl.learning import run_folder
from flight_rl.learning.monitor import progress_bar
from flight_rl.learning.phihp.aircraft import PhihpPreset, train_loops


def train(
    preset: PhihpPreset, folder: Path, seed: int = 0, *, command: str = "", progress: bool = False
) -> Weights:
    """Train a controller into `folder`, which `load_controller` then accepts.

    It is too short for checkpoints: an interrupted training starts again, and ends with the same weights.
    """
    asked = run_folder.Request(command=command, seed=seed, preset=preset.model_dump(mode="json"))
    request = run_folder.claim(folder, asked)
    if not (folder / WEIGHTS_FILE).exists():
        with progress_bar("PhIHP", 100, progress) as show:
            trained = train_loops(preset, seed, lambda stage, part: show(round(100 * part), stage))
            show(100, f"{trained.real_steps} real steps, {trained.lost_flights} flights lost")
        provenance = {
            "flight_rl": __version__,
            **request.model_dump(exclude={"format_version"}),
            "real_steps": trained.real_steps,
            "lost_flights": trained.lost_flights,
        }
        save_weights(folder, pack(trained.altitude, trained.attitude, trained.textbook, provenance))
    return load_weights(folder)
