format_version: 2
description: The ailerons lose 90 % of their effect at 30 s
extends: fc2
faults:
  - {kind: effectiveness, surface: aileron, factor: 0.1, at_s: 30}
