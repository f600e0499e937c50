"""Real processes for the graph's tests, and a node that looks on as a user's would."""

import os
import signal
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil

DEADLINE_S = 120
EXAMPLE = Path(__file__).parents[2] / "examples" / "own_controller_node.py"
SHORT = """
duration_s: 2
sensor_noise: true
reference: {roll: [{at_s: 0.2, to_deg: 20}]}
faults: [{kind: effectiveness, surface: aileron, factor: 0.5, at_s: 1}]
"""


class Processes:
    """Starts commands in a folder, and knows their descendants by a mark in the environment."""

    def __init__(self, folder):
        self.folder = folder
        self._mark = uuid.uuid4().hex
        self._started = []

    def start(self, *command, environment=os.environ, stdout=subprocess.PIPE, **options):
        process = subprocess.Popen(
            [str(part) for part in command],
            cwd=self.folder,
            env=environment | {"TEST_MARK": self._mark, "ROS_LOG_DIR": str(self.folder / "log")},
            stdout=stdout,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            **options,
        )
        self._started.append(process)
        return process

    def cli(self, *arguments, **options):
        return self.start(sys.executable, "-m", "flight_rl", *arguments, **options)

    def node(self, executable, *rules, roles=(), stdout=subprocess.PIPE, **parameters):
        """Run an installed executable as `ros2 run` does."""
        from ament_index_python import get_package_prefix

        path = Path(get_package_prefix("flight_rl"), "lib", "flight_rl", executable)
        arguments = [part for rule in rules for part in ("-r", rule)]
        arguments += [part for name, value in parameters.items() for part in ("-p", f"{name}:={value}")]
        return self.start(path, *roles, "--ros-args", *arguments, stdout=stdout)

    def alive(self):
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("TEST_MARK") == self._mark:
                    found.append(process)
        return found

    def playing(self, role):
        """The process of one node, started by `fly` or by a launch."""
        (process,) = (
            each
            for each in self.alive()
            if any(f"main({role!r}," in part or part.endswith(f"flight_rl/{role}") for part in each.cmdline())
        )
        return process

    def end(self):
        """Leave nothing behind for the next test."""
        for process in self._started:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGINT)
                os.killpg(process.pid, signal.SIGCONT)
            try:
                process.communicate(timeout=10)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                process.communicate(timeout=DEADLINE_S)  # Until it is gone, it holds its roles.


def finish(process, status=0):
    """What a process printed, once it has ended with that status."""
    output = process.communicate(timeout=DEADLINE_S)[0]
    assert process.returncode == status, output
    assert "Traceback" not in output
    return output


def eventually(condition, pause=lambda: time.sleep(0.02)):
    deadline = time.monotonic() + DEADLINE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        pause()
    return value


class Onlooker:
    """A plain rclpy node, with the generated messages and default QoS."""

    def __init__(self, namespace="/", name="onlooker"):
        import rclpy
        from flight_rl_msgs.msg import FlightStatus
        from rclpy.executors import SingleThreadedExecutor

        self._context = rclpy.Context()
        rclpy.init(context=self._context, signal_handler_options=rclpy.SignalHandlerOptions.NO)
        self.node = rclpy.create_node(name, namespace=namespace, context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._clients = {}
        self.statuses = self.collect(FlightStatus, "status")

    def collect(self, kind, topic, depth=10):
        received = []
        self.node.create_subscription(kind, topic, received.append, depth)
        return received

    def publisher(self, kind, topic):
        publisher = self.node.create_publisher(kind, topic, 10)
        self.until(publisher.get_subscription_count)
        return publisher

    def until(self, condition):
        return eventually(condition, lambda: self._executor.spin_once(timeout_sec=0.02))

    def status(self, phase, step=0):
        """The next status in that phase, at that step or later. It may have waited in the queue."""
        self.statuses.clear()
        return self.until(
            lambda: next((s for s in self.statuses if s.phase == phase and s.step >= step), None)
        )

    def call(self, service, kind=None, /, **fields):
        from std_srvs.srv import Trigger

        kind = kind or Trigger
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, service)
        self.until(self._clients[service].service_is_ready)
        answer = self._clients[service].call_async(kind.Request(**fields))
        self.until(answer.done)
        return answer.result()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.try_shutdown()
