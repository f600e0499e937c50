import math

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers.vector import DictInfoToList, NormalizeObservation, RecordEpisodeStatistics

import flight_rl.envs  # noqa: F401
from flight_rl import InputError, Scenario, fly
from flight_rl.control.interface import ALTITUDE, PITCH, ControllerError, Q
from flight_rl.control.policies import PolicyAltitudeLoop, PolicyAttitudeLoop
from flight_rl.flight.sensor_suite import Hardware
from flight_rl.learning import tasks
from flight_rl.plants.aircraft import load_airframe, load_plant

TASKS = ["flight_rl/CitationAttitude-v0", "flight_rl/CitationAltitude-v0"]


@pytest.mark.parametrize("wiring", ["paper", "tuned"])
@pytest.mark.parametrize("task", TASKS)
def test_gymnasiums_checker_passes(task, wiring, recwarn):
    check_env(gymnasium.make(task, wiring=wiring).unwrapped)
    assert not recwarn


@pytest.mark.parametrize("task", TASKS)
def test_the_vector_environment_resets_in_the_step_that_ends_an_episode(task):
    vector, single = gymnasium.make_vec(task, 3, evaluation=True), gymnasium.make(task, evaluation=True)
    first, _ = vector.reset(seed=0)
    single.reset(seed=0)
    action = np.full(single.action_space.shape, 0.02)
    for step in range(1, 201):
        observations, rewards, terminated, truncated, info = vector.step(np.tile(action, (3, 1)))
        observation, reward, _, ended, _ = single.step(action)
        assert rewards[1] == pytest.approx(reward)
        assert ended == truncated.all() == (step == 200)
        assert not terminated.any()
    np.testing.assert_allclose(info["final_obs"][1], observation, rtol=1e-5)
    np.testing.assert_array_equal(observations, first)


def test_the_reward_is_the_papers():
    environment = gymnasium.make(TASKS[0], action_repeat=1, evaluation=True)
    environment.reset(seed=0)
    observation, reward, *_ = environment.step(np.zeros(3))
    pitch_error = 20 * math.sin(math.pi * 0.01 / 2) - math.degrees(0.003676)
    assert observation[0] == pytest.approx(pitch_error / 30, abs=1e-4)
    assert reward == pytest.approx(-np.abs(observation[:3]).mean())


def test_bad_options_and_actions_are_named():
    with pytest.raises(InputError, match="action_repeat"):
        gymnasium.make(TASKS[0], action_repeat=7)
    with pytest.raises(InputError, match="unknown wiring"):
        gymnasium.make(TASKS[0], wiring="mine")
    environment = gymnasium.make(TASKS[0]).unwrapped
    environment.reset(seed=0)
    with pytest.raises(InputError, match="finite"):
        environment.step(np.full(3, np.nan))


@pytest.mark.parametrize("mode", ["SameStep", "NextStep"])
def test_autoreset_is_as_gymnasiums_own_vector_environment_does_it(mode):
    options = {"evaluation": True, "max_episode_steps": 3, "render_mode": None}
    ours = gymnasium.make_vec(TASKS[0], 2, autoreset_mode=mode, **options)
    theirs = gymnasium.make_vec(TASKS[0], 2, "sync", vector_kwargs={"autoreset_mode": mode}, **options)
    ours, theirs = (DictInfoToList(RecordEpisodeStatistics(each)) for each in (ours, theirs))
    np.testing.assert_array_equal(ours.reset(seed=0)[0], theirs.reset(seed=0)[0])
    lengths = []
    for actions in np.random.default_rng(0).uniform(-0.1, 0.1, (12, 2, 3)):
        (*found, info), (*wanted, wanted_info) = ours.step(actions), theirs.step(actions)
        for part, wanted_part in zip(found, wanted, strict=True):
            np.testing.assert_allclose(part, wanted_part, atol=1e-7)
        assert info[1].keys() == wanted_info[1].keys()
        np.testing.assert_array_equal(info[1]["state"], wanted_info[1]["state"])
        lengths += [info[1]["episode"]["l"]] if "episode" in info[1] else []
    assert set(lengths) == {3}


def test_a_list_of_seeds_and_a_scalar_action_are_taken():
    vector, single = gymnasium.make_vec(TASKS[0], 2, wiring="tuned"), gymnasium.make(TASKS[1])
    first, again, other = (vector.reset(seed=seeds)[1]["state"] for seeds in ([1, 2], [1, 2], [1, 3]))
    assert (first == again).all() and (first != other).any()
    single.reset(seed=0)
    scalar = single.step(0.1)[0]
    single.reset(seed=0)
    assert scalar == single.step([0.1])[0]


def test_observation_wrappers_take_next_step_autoreset():
    wrapped = NormalizeObservation(gymnasium.make_vec(TASKS[0], 2, autoreset_mode="NextStep"))
    wrapped.reset(seed=0)
    assert wrapped.step(np.zeros((2, 3)))[0].shape == (2, 6)


@pytest.mark.parametrize("task", TASKS)
def test_a_reset_mask_leaves_the_other_aircraft_flying(task):
    masked, plain = (gymnasium.make_vec(task, 2, evaluation=True) for _ in range(2))
    actions = np.full(plain.action_space.shape, 0.1)
    first, _ = masked.reset(seed=0)
    plain.reset(seed=0)
    flown = masked.step(actions)[0]
    plain.step(actions)
    observations, info = masked.reset(options={"reset_mask": np.array([True, False])})
    np.testing.assert_array_equal(observations, [first[0], flown[1]])
    assert info["_state"].tolist() == [True, False]
    np.testing.assert_array_equal(masked.step(actions)[0][1], plain.step(actions)[0][1])
    with pytest.raises(InputError, match="reset_mask must be 2 booleans"):
        masked.reset(options={"reset_mask": [0, 1]})


def pitch_rates(steps=5, **options):
    """The observed and the true pitch rate under a nose-up elevator."""
    environment = gymnasium.make(TASKS[0], **options)
    environment.reset(seed=0)
    for _ in range(steps):
        observation, *_, info = environment.step(np.array([-0.2, 0, 0]))
    return observation[4], info["state"][Q]


def test_a_scenarios_faults_and_sensors_reach_the_environment():
    observed, healthy = pitch_rates(scenario="nominal")
    assert observed == pytest.approx(healthy) == pitch_rates()[1]
    assert pitch_rates(scenario="elevator_inverted")[1] < 0 < healthy  # though its fault comes after 20 s
    later = Scenario(faults=[{"kind": "inverted", "surface": "elevator", "at_s": 1}])
    assert pitch_rates(scenario=later)[1] == healthy
    delayed = pitch_rates(scenario=Scenario(sensors={"gyros": {"delay_s": 0.1}}))
    assert delayed == pytest.approx((pitch_rates(4)[1], healthy))
    dropout = Scenario(faults=[{"kind": "sensor_dropout", "sensor": "q", "at_s": 0.405}])
    assert pitch_rates(scenario=dropout)[0] == pytest.approx(pitch_rates(4)[1], rel=0.02)


def test_an_episodes_hardware_reaches_the_agent(monkeypatch):
    earlier = pitch_rates(4)[1]
    late = Hardware(delay=0.1)
    monkeypatch.setitem(
        tasks.ATTITUDE_TASKS, "paper", lambda *given: tasks.paper_attitude(*given)._replace(hardware=late)
    )
    assert pitch_rates()[0] == pytest.approx(earlier)


def test_any_plant_flies_the_episodes_as_the_batch_of_citations_does():
    def flown(**options):
        environment = gymnasium.make_vec(TASKS[0], 6, wiring="tuned", **options)
        environment.reset(seed=1)
        return [environment.step(np.full((6, 3), 0.1))[0] for _ in range(3)]

    np.testing.assert_array_equal(flown(aircraft=load_plant), flown())


def test_another_aircraft_starts_where_it_can_fly():
    pytest.importorskip("jsbsim")
    environment = gymnasium.make_vec(TASKS[1], 4, wiring="tuned", aircraft="c172p")
    _, info = environment.reset(seed=0)
    assert info["state"][:, 3] == pytest.approx(load_airframe("c172p").airspeed, rel=0.5)
    assert info["reference"][:, 0] == pytest.approx(info["state"][:, ALTITUDE], abs=50)
    with pytest.raises(InputError, match="no model of icing"):
        gymnasium.make(TASKS[0], scenario="icing", aircraft="c172p")


@pytest.mark.parametrize("wiring", ["paper", "tuned"])
def test_a_callable_flies_the_attitude_loop_as_it_acts_in_the_environment(wiring, monkeypatch):
    def policy(observation):
        return [-2 * observation[0], 0.01, 0.0]

    episode = tasks.Episode(np.tile([2000.0, 0, 0, 0], (tasks.EPISODE_STEPS + 1, 1)), 2000, 90)
    monkeypatch.setitem(tasks.ATTITUDE_TASKS, wiring, lambda *_: episode)
    environment = gymnasium.make(TASKS[0], wiring=wiring)
    observation, _ = environment.reset(seed=0)
    for _ in range(10):
        observation, *_, info = environment.step(np.array(policy(observation)))
    samples = []
    level = Scenario(duration_s=1.01, reference={"pitch": [{"at_s": 0, "to_deg": 0}]})
    fly(level, PolicyAttitudeLoop(policy, wiring, action_repeat=10), observers=[samples.append])
    assert abs(info["state"][PITCH]) > 1e-3
    np.testing.assert_allclose(samples[-1].state, info["state"], rtol=1e-4, atol=1e-7)


def test_a_callable_flies_the_altitude_loop_over_the_shipped_attitude_policy():
    climb = Scenario(duration_s=30, reference={"altitude": [{"at_s": 1, "over_s": 10, "by_m": 40}]})
    samples = []
    fly(climb, PolicyAltitudeLoop(lambda observation: 0.1 + 2 * observation), observers=[samples.append])
    assert samples[-1].state[ALTITUDE] == pytest.approx(2040, abs=10)


def test_a_policy_loop_flies_alike_whatever_it_flew_before():
    def fresh():
        return PolicyAttitudeLoop(lambda observation: 0.1 * observation[:3], "tuned", action_repeat=7)

    used, short = fresh(), Scenario(duration_s=0.5)
    for aircraft in ("citation", "citation", "c172p"):
        ours, new = (fly(short, loop, aircraft=aircraft).trajectory_sha256 for loop in (used, fresh()))
        assert ours == new


@pytest.mark.parametrize("action", [[0, 0], [0, 0, np.nan], (np.zeros(3), None)])
def test_a_policys_unusable_action_ends_the_flight(action):
    with pytest.raises(ControllerError, match=r"(?s)step 0.*must return 3 finite"):
        fly(Scenario(duration_s=1), PolicyAttitudeLoop(lambda observation: action))
