"""An attitude controller of your own in the graph: plain rclpy and the generated messages.

ros2 launch flight_rl hybrid_altitude.launch.py controller:=pid external:=attitude_controller
python3 examples/own_controller_node.py
"""

from contextlib import suppress

import rclpy
from flight_rl_msgs.msg import Reference, SensorReading, SurfaceCommand
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node

from flight_rl.ros.network import keep_private

DT = 0.01


class OwnController(Node):
    """Proportional-integral control of pitch, and proportional control of roll and sideslip."""

    def __init__(self) -> None:
        super().__init__("own_controller")
        self.reading: SensorReading | None = None
        self.reference: Reference | None = None
        self.pitch_integral = 0.0
        self.commands = self.create_publisher(SurfaceCommand, "command", 10)
        self.create_subscription(SensorReading, "reading", self.on_reading, 10)
        self.create_subscription(Reference, "attitude_reference", self.on_reference, 10)

    def on_reading(self, reading: SensorReading) -> None:
        self.reading = reading
        self.answer()

    def on_reference(self, reference: Reference) -> None:
        self.reference = reference
        self.answer()

    def answer(self) -> None:
        """Publish one command for each step, once both of its inputs are here."""
        reading, reference = self.reading, self.reference
        if reading is None or reference is None or reading.header.stamp != reference.header.stamp:
            return
        self.reading = self.reference = None
        if reading.step == 0:  # The start, which is repeated until all nodes are connected, or a reset.
            self.pitch_integral = 0.0
        pitch_error = reference.pitch - reading.pitch
        self.pitch_integral += pitch_error * DT
        command = SurfaceCommand(header=reading.header, step=reading.step)
        command.elevator = -2.0 * pitch_error - 1.0 * self.pitch_integral + 0.5 * reading.q
        command.aileron = -1.5 * (reference.roll - reading.roll) + 0.3 * reading.p
        command.rudder = 1.5 * (reference.sideslip - reading.beta)
        self.commands.publish(command)


if __name__ == "__main__":
    keep_private()  # as the flight is; without it, other machines can reach this node
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(OwnController())
