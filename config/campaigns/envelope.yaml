format_version: 1
description: >-
  Random flights, the same for each controller: other manoeuvres from 1,000 to 5,000 m and 90 to 140 m/s, with
  weak or reversed surfaces and damage, alone or combined and at any onset, with and without sensor noise and
  moderate turbulence. Two flights in three have both servos and sensors of the order of flight-test hardware.
controllers: [hybrid, adaptive-pid]
scenarios: [nominal]
draws: 1000
vary:
  altitude_m: {uniform: [1000, 5000]}
  airspeed_mps: {uniform: [90, 140]}
  reference:
    altitude:
      - at_s: {uniform: [2, 10]}
        over_s: {uniform: [40, 50]}
        by_m: {uniform: [100, 250], either_sign: true}
      - at_s: {uniform: [60, 70]}
        over_s: {uniform: [40, 50]}
        by_m: {uniform: [100, 250], either_sign: true}
    roll:
      - at_s: {uniform: [3, 15]}
        over_s: {uniform: [2, 4]}
        to_deg: {uniform: [10, 40], either_sign: true}
      - {at_s: {uniform: [23, 35]}, over_s: {uniform: [2, 4]}, to_deg: 0}
      - at_s: {uniform: [43, 55]}
        over_s: {uniform: [2, 4]}
        to_deg: {uniform: [10, 40], either_sign: true}
      - {at_s: {uniform: [63, 75]}, over_s: {uniform: [2, 4]}, to_deg: 0}
      - at_s: {uniform: [83, 95]}
        over_s: {uniform: [2, 4]}
        to_deg: {uniform: [10, 40], either_sign: true}
      - {at_s: {uniform: [103, 113]}, over_s: {uniform: [2, 4]}, to_deg: 0}
  faults:
    - chance: 0.4
      kind: effectiveness
      surface: elevator
      factor: {uniform: [0.1, 1], either_sign: true}
      at_s: {uniform: [0, 110]}
    - chance: 0.4
      kind: effectiveness
      surface: aileron
      factor: {uniform: [0.1, 1], either_sign: true}
      at_s: {uniform: [0, 110]}
    - {chance: 0.25, kind: icing, fraction: {uniform: [0.2, 1]}, at_s: {uniform: [0, 110]}}
    - {chance: 0.25, kind: tail_loss, fraction: {uniform: [0.1, 0.7]}, at_s: {uniform: [0, 110]}}
    - {chance: 0.25, kind: cg_shift, aft_m: {uniform: [-0.25, 0.25]}, at_s: {uniform: [0, 110]}}
  sensor_noise: {choice: [false, true]}
  turbulence: {choice: [none, none, none, moderate]}
  servos:
    chance: 0.8
    lag_s: {uniform: [0.04, 0.1]}
    delay_s: {uniform: [0.02, 0.06]}
    elevator_rate_dps: {uniform: [20, 60]}
    aileron_rate_dps: {uniform: [20, 80]}
    rudder_rate_dps: {uniform: [20, 60]}
  sensors:
    chance: 0.8
    gyros:
      rate_hz: {choice: [25, 50, 50, 100]}
      delay_s: {uniform: [0.04, 0.12]}
      resolution_dps: {choice: [0, 0.06]}
    attitude: {rate_hz: {choice: [25, 50, 50, 100]}, delay_s: {uniform: [0.04, 0.12]}}
    vanes: {rate_hz: {choice: [50, 100]}, delay_s: {uniform: [0.05, 0.15]}}
    air_data: {rate_hz: {choice: [10, 12.5, 25]}, delay_s: {uniform: [0.15, 0.4]}}
    position: {rate_hz: {choice: [4, 5, 10]}, delay_s: {uniform: [0.1, 0.3]}}
maps:
  - [elevator_effectiveness.factor, airspeed_mps]
  - [aileron_effectiveness.factor, airspeed_mps]
  - [elevator_effectiveness.factor, tail_loss.fraction]
  - [altitude_m, airspeed_mps]
  - [servos.lag_s, sensors.gyros.delay_s]
  - [servos.lag_s, turbulence]
