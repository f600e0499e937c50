format_version: 2
description: The centre of gravity moves 0.25 m aft at 30 s
extends: fc2
faults:
  - {kind: cg_shift, aft_m: 0.25, at_s: 30}
