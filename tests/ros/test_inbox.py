"""A step comes out once, whole and in order, however its messages arrive."""

import random

import numpy as np
import pytest

from flight_rl.errors import FlightRlError
from flight_rl.recording.messages import COMMAND, READING, THROTTLE, command_messages, reading_messages
from flight_rl.ros.lockstep.inbox import StepInbox

TOPICS = (READING, COMMAND, THROTTLE)


def step_at(tick, elevator=0.0):
    throttle = (0.5, 0.5) if tick % 3 else None
    command = command_messages(tick, tick, np.array([elevator, 0, 0]), throttle=throttle)
    return reading_messages(tick, tick, np.zeros(12)) | command


@pytest.fixture
def inbox():
    return StepInbox({topic: f"/{topic.name}" for topic in TOPICS})


@pytest.mark.parametrize("seed", range(5))
def test_topics_may_overtake_each_other_and_repeat(seed, inbox):
    rng, steps, taken = random.Random(seed), [step_at(tick) for tick in range(30)], []
    queues = {
        topic: [step[topic] for step in steps if topic in step for _ in range(rng.randint(1, 2))]
        for topic in TOPICS
    }
    while waiting := [topic for topic, queue in queues.items() if queue]:
        topic = rng.choice(waiting)
        inbox.offer(topic, queues[topic].pop(0))
        while inbox.whole:
            taken.append(inbox.whole)
            inbox.advance()
    assert taken == steps


def test_a_companion_counts_only_if_it_is_announced(inbox):
    inbox.offer(THROTTLE, THROTTLE.codec.encode(0, 0, (1.0, 1.0)))
    for tick in (0, 1):
        for topic in (READING, COMMAND):
            inbox.offer(topic, step_at(tick)[topic])
    assert inbox.whole == step_at(0)
    inbox.advance()
    assert inbox.whole is None and inbox.awaited() == "step 1 on /throttle"


def test_a_skipped_step_is_named_and_a_conflict_refused(inbox):
    assert not inbox.offer(READING, step_at(7)[READING])
    assert "step 0 on /reading, where step 7 came" in inbox.awaited()
    assert all(inbox.offer(COMMAND, step_at(tick)[COMMAND]) for tick in (0, 1))
    with pytest.raises(FlightRlError, match="two different messages came on /command for step 1"):
        inbox.offer(COMMAND, step_at(1, elevator=0.1)[COMMAND])
