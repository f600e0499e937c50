format_version: 2
description: A healthy aircraft at its cruise, with turns of 20 deg
extends: nominal
reference:
  roll:
    - {at_s: 6, over_s: 2, to_deg: 20, within_power: true}
    - {at_s: 21, over_s: 2, to_deg: 0, within_power: true}
    - {at_s: 36, over_s: 2, to_deg: -20, within_power: true}
    - {at_s: 51, over_s: 2, to_deg: 0, within_power: true}
    - {at_s: 66, over_s: 2, to_deg: 20, within_power: true}
    - {at_s: 81, over_s: 2, to_deg: 0, within_power: true}
    - {at_s: 96, over_s: 2, to_deg: -20, within_power: true}
    - {at_s: 111, over_s: 2, to_deg: 0, within_power: true}
