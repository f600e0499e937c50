format_version: 2
description: The airspeed reads 60 m/s low from 30 s
extends: fc2
faults:
  - {kind: sensor_bias, sensor: airspeed, size_mps: -60, at_s: 30}
