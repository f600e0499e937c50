format_version: 2
description: The elevator moves the wrong way from 30 s
extends: fc2
faults:
  - {kind: inverted, surface: elevator, at_s: 30}
