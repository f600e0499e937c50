"""What a reproduction measured."""

from typing import NamedTuple, TypedDict


class TaskResult(TypedDict):
    """Times are the processor's. The planner is timed on one episode alone."""

    task: str
    variant: str
    seed: int
    returns: list[float]
    real_steps: int
    learning_seconds: float
    action_milliseconds: float


class CitationResult(TypedDict):
    """`nmae_percent` is by flight, and None where control was lost."""

    method: str
    fraction: float
    seed: int
    real_steps: int
    lost_in_training: int | None
    nmae_percent: dict[str, float | None]


class Results(NamedTuple):
    """All measurements."""

    tasks: list[TaskResult]
    citation: list[CitationResult]
