format_version: 1
description: >-
  One failure a flight, on ideal and on flight-test hardware, in climbs and turns of up to 20 deg: a sensor that
  jumps, drifts, freezes or drops out and may come back, a dead, jammed, runaway or oscillating surface, or an
  engine out.
controllers: [hybrid, indi]
scenarios: [nominal, flight_test]
draws: 500
vary:
  reference:
    roll:
      - {at_s: {uniform: [3, 15]}, over_s: 2, to_deg: &bank {uniform: [10, 20], either_sign: true}}
      - {at_s: {uniform: [23, 35]}, over_s: 2, to_deg: 0}
      - {at_s: {uniform: [43, 55]}, over_s: 2, to_deg: *bank}
      - {at_s: {uniform: [63, 75]}, over_s: 2, to_deg: 0}
      - {at_s: {uniform: [83, 95]}, over_s: 2, to_deg: *bank}
      - {at_s: {uniform: [103, 113]}, over_s: 2, to_deg: 0}
  sensor_noise: {choice: [false, true]}
  faults:
    - choice:
        - &sensor
          label: freeze
          kind: sensor_freeze
          sensor: {choice: [p, q, r, airspeed, alpha, beta, roll, pitch, heading, altitude]}
          at_s: &onset {uniform: [5, 70]}
          until_s: &end {choice: [null, {uniform: [75, 100]}]}
        - {<<: *sensor, label: dropout, kind: sensor_dropout}
        - <<: *sensor
          label: gyro_jump
          kind: sensor_bias
          sensor: {choice: [p, q, r]}
          size_dps: {uniform: [1, 20], either_sign: true}
        - &angle
          <<: *sensor
          label: angle_jump
          kind: sensor_bias
          sensor: {choice: [alpha, beta, roll, pitch, heading]}
          size_deg: {uniform: [2, 20], either_sign: true}
        - <<: *sensor
          label: airspeed_jump
          kind: sensor_bias
          sensor: airspeed
          size_mps: {uniform: [10, 60], either_sign: true}
        - <<: *sensor
          label: altitude_jump
          kind: sensor_bias
          sensor: altitude
          size_m: {uniform: [20, 500], either_sign: true}
        - <<: *angle
          label: drift
          kind: sensor_drift
          size_deg: {uniform: [0.2, 1], either_sign: true}
          every_s: 10
        - {label: aileron_dead, kind: effectiveness, surface: aileron, factor: 0, at_s: *onset, until_s: *end}
        - {label: aileron_jam, kind: stuck, surface: aileron, angle_deg: {uniform: [-2, 2]}, at_s: *onset, until_s: *end}
        - label: elevator_jam
          kind: stuck
          surface: elevator
          angle_deg: {uniform: [-2.6, -0.65]}  # within 1 deg of the Citation's trim
          at_s: *onset
          until_s: *end
        - {label: engine_out, kind: engine_failure, engine: {choice: [left, right]}, at_s: *onset}
        - label: runaway
          kind: runaway
          surface: rudder
          rate_dps: {uniform: [2, 20]}
          angle_deg: {uniform: [2, 10]}
          at_s: *onset
        - label: oscillation
          kind: oscillation
          surface: {choice: [elevator, aileron, rudder]}
          amplitude_deg: {uniform: [0.2, 1]}
          frequency_hz: {uniform: [0.5, 3]}
          at_s: *onset
maps:
  - ["faults[0]", scenario]
  - [freeze.sensor, scenario]
  - [dropout.sensor, scenario]
  - [aileron_jam.angle_deg, scenario]
  - [elevator_jam.angle_deg, scenario]
