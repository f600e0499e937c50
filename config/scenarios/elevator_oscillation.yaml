format_version: 2
description: The elevator oscillates by 1 deg at 1 Hz from 30 s
extends: fc2
faults:
  - {kind: oscillation, surface: elevator, amplitude_deg: 1, frequency_hz: 1, at_s: 30}
