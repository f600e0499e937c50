format_version: 2
description: The rudder jams at -15 deg at 30 s
extends: fc2
faults:
  - {kind: stuck, surface: rudder, angle_deg: -15, at_s: 30}
