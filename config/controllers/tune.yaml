format_version: 1
description: The shipped policies of hybrid, trained on for one aircraft
extends: hybrid
start_from: hybrid

attitude:
  candidates: 1
  shortlist: 3
  updates: 12000
  critic_warm_up: 2000
  evaluation_interval: 2000
  learning_rate: 0.001
  initial_deviation: 0.15

altitude:
  candidates: 1
  shortlist: 3
  updates: 5000
  critic_warm_up: 1000
  evaluation_interval: 1000
  learning_rate: 0.001
  initial_deviation: 0.15

# For any aircraft: each starts at its cruise condition, and meets no damage that a plant may lack.
validation:
  - name: attitude
    duration_s: 40
    reference: &attitude
      pitch: [{at_s: 0, to_deg: 3}, {at_s: 12, to_deg: 0}, {at_s: 26, to_deg: 4}]
      roll: [{at_s: 4, to_deg: 22}, {at_s: 14, to_deg: -28, over_s: 3}, {at_s: 28, to_deg: 0}]
  - name: attitude, on slow hardware
    duration_s: 40
    reference: *attitude
    servos: &servos {lag_s: 0.08, delay_s: 0.03}
    sensors: &sensors {all: {delay_s: 0.06, rate_hz: 50}}
    sensor_noise: true
  - name: altitude
    duration_s: 80
    reference: &altitude
      altitude: [{at_s: 4, over_s: 25, by_m: -90, within_power: true}, {at_s: 40, over_s: 30, by_m: 110, within_power: true}]
      roll: [{at_s: 9, to_deg: -30}, {at_s: 27, to_deg: 14, over_s: 3}, {at_s: 52, to_deg: 0}]
  - {name: "altitude, on slow hardware", duration_s: 80, reference: *altitude, servos: *servos, sensors: *sensors, sensor_noise: true}
