format_version: 2
description: A climb and descent with turns of up to 40 deg
duration_s: 120
reference:
  altitude:
    - {at_s: 5, over_s: 50, by_m: 250, within_power: true}
    - {at_s: 65, over_s: 50, by_m: -250, within_power: true}
  roll:
    - {at_s: 6, over_s: 2, to_deg: 40, within_power: true}
    - {at_s: 21, over_s: 2, to_deg: 0, within_power: true}
    - {at_s: 36, over_s: 2, to_deg: -20, within_power: true}
    - {at_s: 51, over_s: 2, to_deg: 0, within_power: true}
    - {at_s: 66, over_s: 2, to_deg: 20, within_power: true}
    - {at_s: 81, over_s: 2, to_deg: 0, within_power: true}
    - {at_s: 96, over_s: 2, to_deg: -40, within_power: true}
    - {at_s: 111, over_s: 2, to_deg: 0, within_power: true}
