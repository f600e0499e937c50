format_version: 2
description: The elevator's travel shrinks to 2.5 deg at 30 s
extends: fc2
faults:
  - {kind: limit, surface: elevator, limit_deg: 2.5, at_s: 30}
