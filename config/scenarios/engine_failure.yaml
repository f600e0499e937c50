format_version: 2
description: The left engine fails at 30 s
extends: fc2
faults:
  - {kind: engine_failure, engine: left, at_s: 30}
