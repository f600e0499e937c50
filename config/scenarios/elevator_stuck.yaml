format_version: 2
description: In level flight, the elevator jams half a degree from the Citation's trim at 30 s
duration_s: 180
faults:
  - {kind: stuck, surface: elevator, angle_deg: -2.2, at_s: 30}
