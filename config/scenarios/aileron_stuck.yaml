format_version: 2
description: The ailerons jam at 1 deg at 30 s
extends: fc2
faults:
  - {kind: stuck, surface: aileron, angle_deg: 1, at_s: 30}
