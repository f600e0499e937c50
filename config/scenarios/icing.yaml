format_version: 2
description: The wings ice up fully at 30 s
extends: fc2
faults:
  - {kind: icing, fraction: 1, at_s: 30}
