format_version: 2
description: The angle-of-attack vane reads 10 deg high from 30 s
extends: fc2
faults:
  - {kind: sensor_bias, sensor: alpha, size_deg: 10, at_s: 30}
