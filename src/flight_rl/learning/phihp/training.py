"""`flight-rl train phihp`."""

from pathlib import Path

from flight_rl import __version__
from flight_rl.control.phihp.controller import pack
from flight_rl.control.weights import WEIGHTS_FILE, Weights, load_weights, save_weights
from flight_rl.jobs.progress import progress_bar
from flight_rl.learning import run_folder
from flight_rl.learning.phihp.aircraft import STAGES, PhihpPreset, train_loops
from flight_rl.plants.aircraft import aircraft_source, load_airframe


def train(
    preset: PhihpPreset, folder: Path, seed: int = 0, *, command: str = "", progress: bool = False
) -> Weights:
    """Train a controller into `folder`, which `load_controller` then accepts.

    It is too short for checkpoints: an interrupted training starts again, and ends with the same weights.
    """
    preset = preset.model_copy(update={"aircraft": aircraft_source(preset.aircraft)})
    with run_folder.claim(folder, preset, seed, command, load_airframe(preset.aircraft)) as request:
        if not (folder / WEIGHTS_FILE).exists():
            with progress_bar("PhIHP", STAGES, progress) as advance:
                trained = train_loops(preset, seed, lambda done: advance(1, done))
            provenance = {
                "flight_rl": __version__,
                **request.model_dump(exclude={"format_version"}),
                "real_steps": trained.real_steps,
                "lost_flights": trained.lost_flights,
            }
            save_weights(folder, pack(trained.altitude, trained.attitude, trained.textbook, provenance))
    return load_weights(folder)
