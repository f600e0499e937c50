format_version: 2
description: The elevator loses 70 % of its effect at 30 s
extends: fc2
faults:
  - {kind: effectiveness, surface: elevator, factor: 0.3, at_s: 30}
