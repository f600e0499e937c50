format_version: 2
description: The ailerons' travel shrinks to 5 deg at 30 s
extends: fc2
faults:
  - {kind: limit, surface: aileron, limit_deg: 5, at_s: 30}
