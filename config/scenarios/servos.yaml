format_version: 2
description: The nominal flight behind slow servos
extends: nominal
servos: {lag_s: 0.08, elevator_rate_dps: 20, aileron_rate_dps: 40, rudder_rate_dps: 20}
