format_version: 1
description: >-
  A first comparison: the same random flights, healthy or with a weak elevator, on ideal and on flight-test
  hardware.
controllers: [hybrid, indi]
scenarios: [nominal, flight_test]
draws: 5
vary:
  altitude_m: {uniform: [1000, 4000]}
  airspeed_mps: {uniform: [90, 130]}
  turbulence: {choice: [none, light]}
  faults:
    - {chance: 0.5, kind: effectiveness, surface: elevator, factor: {uniform: [0.3, 1]}, at_s: {uniform: [10, 60]}}
maps:
  - [elevator_effectiveness.factor, scenario]
