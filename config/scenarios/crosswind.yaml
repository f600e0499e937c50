format_version: 2
description: Changes of heading through north, in a wind of 15 m/s
reference:
  heading:
    - {at_s: 5, over_s: 35, to_deg: 45}
    - {at_s: 55, over_s: 55, to_deg: 330}
wind: {east_mps: 15}
