format_version: 2
description: The rudder runs away to 10 deg from 30 s
extends: fc2
faults:
  - {kind: runaway, surface: rudder, rate_dps: 5, angle_deg: 10, at_s: 30}
