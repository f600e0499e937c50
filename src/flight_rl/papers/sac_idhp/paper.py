"""The experiments and the published numbers of Teirlinck and van Kampen, AIAA 2024-2406."""

from typing import NamedTuple

from flight_rl.control.sac.wiring.paper import PaperAttitudeWiring

SAC, HYBRID, IDHP, PID = "paper-sac", "paper-hybrid", "idhp", "pid"
LEARNED = (SAC, HYBRID, IDHP)

ONLINE = "online_training"
NOISE = "sensor_noise"
NOISE_MEASURED = "sensor_noise_measured"
CONDITIONS = ("fc1", "fc2", "fc3", "fc4")


class Experiment(NamedTuple):
    """A row of results, with the paper's nMAE in % for its two controllers, if it gives one."""

    name: str
    title: str
    published: dict[str, float]


def _published(name: str, title: str, sac: float, hybrid: float) -> Experiment:
    return Experiment(name, title, {SAC: sac, HYBRID: hybrid})


PUBLISHED = (
    _published(ONLINE, "Online training (Fig. 7)", 10.31, 7.41),
    _published("nominal", "Nominal (Fig. 9)", 2.77, 2.03),
    _published("elevator_70", "Elevator 70 % less effective (Fig. 10)", 7.99, 2.53),
    _published("aileron_90", "Ailerons 90 % less effective (Fig. 11)", 3.28, 2.46),
    _published("fc1", "FC1: 5,000 m, 90 m/s (Table 3)", 4.71, 1.96),
    _published("fc2", "FC2: 2,000 m, 90 m/s (Table 3)", 2.76, 2.02),
    _published("fc3", "FC3: 5,000 m, 140 m/s (Table 3)", 2.05, 1.75),
    _published("fc4", "FC4: 2,000 m, 140 m/s (Table 3)", 2.27, 2.01),
    _published(NOISE_MEASURED, "Sensor noise, on measured values (Table 4)", 2.69, 2.00),
)
UNPUBLISHED = (
    Experiment(NOISE, "Sensor noise, on the true state", {}),
    Experiment("elevator_90", "Elevator 90 % less effective", {}),
    Experiment("elevator_limit", "Elevator travel limited", {}),
    Experiment("aileron_limit", "Aileron travel limited", {}),
    Experiment("elevator_inverted", "Elevator inverted", {}),
    Experiment("rudder_stuck", "Rudder stuck", {}),
    Experiment("cg_shift", "Centre of gravity aft", {}),
    Experiment("tail_loss", "Tail loss", {}),
    Experiment("icing", "Icing", {}),
)
EXPERIMENTS = (*PUBLISHED, *UNPUBLISHED)

FIGURES = {"nominal": "Fig. 9", "elevator_70": "Fig. 10", "aileron_90": "Fig. 11", NOISE: "Table 4's noise"}

PLATEAU_RETURNS = {"attitude": -250.0, "altitude": -30.0}
"""Fig. 6: where the evaluation returns level out."""

CRITIC_RATES = {0.01: (100.0, 100.0, 100.0), 0.05: (92.0, 78.26, 72.0), 0.1: (68.0, 70.59, 48.0)}
"""Table 5: by the critic's initial deviation, the % converged, smooth of those, and successful."""

TABLE_2 = {
    "online_phase_rates": {"actor": (0.2 / PaperAttitudeWiring().action_scale).tolist(), "critic": 1.0},
    "discount": 0.8,
    "target_rate": 0.01,
    "critic_hidden": 8,
    "initial_covariance": 1e8,
    "input_delay_steps": 0,
}
"""IDHP's published settings. The paper's actor rate acts on G per rad, and ours on G per half travel."""

NOMINAL_DEVIATION = 0.05
CRITIC_RUNS = 50
SEEDS = 5
