format_version: 1
description: >-
  A first comparison: the same random turns, healthy or with a weak elevator, on ideal and on flight-test
  hardware.
controllers: [hybrid, indi]
scenarios: [nominal, flight_test]
draws: 20
vary:
  reference:
    roll:
      - {at_s: {uniform: [5, 15]}, over_s: 3, to_deg: &bank {uniform: [10, 35], either_sign: true}}
      - {at_s: {uniform: [30, 45]}, over_s: 3, to_deg: 0}
      - {at_s: {uniform: [60, 75]}, over_s: 3, to_deg: *bank}
      - {at_s: {uniform: [90, 105]}, over_s: 3, to_deg: 0}
  turbulence: {choice: [none, light]}
  faults:
    - {chance: 0.5, kind: effectiveness, surface: elevator, factor: {uniform: [0.3, 1]}, at_s: {uniform: [10, 60]}}
maps:
  - [elevator_effectiveness.factor, scenario]
