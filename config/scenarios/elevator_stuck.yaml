format_version: 2
description: In level flight, the elevator moves half a degree nose-up from its trim at 30 s, and jams
duration_s: 180
faults:
  - {kind: runaway, surface: elevator, rate_dps: -50, at_s: 29.99, until_s: 30}
  - {kind: stuck, surface: elevator, at_s: 30}
