format_version: 2
description: 70 % of the horizontal tail is lost at 30 s
extends: fc2
faults:
  - {kind: tail_loss, fraction: 0.7, at_s: 30}
