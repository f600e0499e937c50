format_version: 2
description: The paper's attitude task for the first minute of online learning
duration_s: 60
reference:
  sines:
    - {angle: pitch, amplitude_deg: 5, frequency_hz: 0.15}
    - {angle: roll, amplitude_deg: 5, frequency_hz: 0.15, phase_deg: 90}
    - {angle: sideslip, amplitude_deg: 5, frequency_hz: 0.15, decay_s: 5}
