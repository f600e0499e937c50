format_version: 2
description: The nominal flight on flight-test hardware, with noise
extends: nominal
sensor_noise: true
sensors:
  gyros: {rate_hz: 50, delay_s: 0.09}
  attitude: {rate_hz: 50, delay_s: 0.09}
  vanes: {delay_s: 0.1}
  air_data: {rate_hz: 12.5, delay_s: 0.3}
  position: {rate_hz: 5, delay_s: 0.2}
  specific_force: {rate_hz: 50, delay_s: 0.09}
  velocity: {rate_hz: 5, delay_s: 0.2}
servos: {lag_s: 0.08, delay_s: 0.04, elevator_rate_dps: 20, aileron_rate_dps: 20, rudder_rate_dps: 20}
