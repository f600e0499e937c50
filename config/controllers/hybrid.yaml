format_version: 1
description: This project's SAC loops, with IDHP, fault identification and the safety monitor

controller:
  wiring: tuned
  adaptation:
    input_delay_steps: 1
    initial_covariance: 1e12
    probing_deg: 0.15
    warm_up_s: 8
    normalised_step: true
    leak: 0.001
    fault_tolerant: true
    critic_deviation: 0.1
    online_phase_rates: {actor: [0.0002, 0.0006, 0.001], critic: 0.5}
    flight_rates: {actor: [0.0003, 0.0012, 0.002], critic: 0.001}

attitude:
  candidates: 1
  shortlist: 1
  updates: 32000
  evaluation_interval: 4000
  action_repeat: 4
  epoch_steps: 500
  discount: 0.88
  learning_rate: 0.003
  input_bias_spread: 0.5
  initial_temperature: 0.01
  entropy_target: -5
  spatial_smoothness: 1.5
  temporal_smoothness: 0.3
  mirror: true
  overlap: true

altitude:
  candidates: 2
  shortlist: 1
  hidden_units: 32
  updates: 10000
  batch_size: 256
  evaluation_interval: 2000
  discount: 0.93
  learning_rate: 0.003
  input_bias_spread: 0.5
  initial_temperature: 0.01
  entropy_target: -2
  spatial_smoothness: 0.5
  temporal_smoothness: 0.1
  mirror: true
  overlap: true

online_phase:
  candidates: 1

# Other references, faults and conditions than those of config/scenarios, on other hardware than flight_test's.
validation:
  - name: healthy
    duration_s: 60
    altitude_m: 2600
    airspeed_mps: 97
    reference: &manoeuvre
      altitude: [{at_s: 4, over_s: 18, by_m: -110}, {at_s: 30, over_s: 22, by_m: 90}]
      roll: [{at_s: 9, to_deg: -33}, {at_s: 24, to_deg: 12, over_s: 3}, {at_s: 44, to_deg: 0}]
  - name: high and slow
    duration_s: 60
    altitude_m: 5200
    airspeed_mps: 94
    reference: *manoeuvre
    servos: &servos {lag_s: 0.1, delay_s: 0.03, elevator_rate_dps: 25, aileron_rate_dps: 30, rudder_rate_dps: 25}
    sensors: &sensors {all: {delay_s: 0.11, rate_hz: 33}, air_data: {delay_s: 0.25, rate_hz: 10}}
  - {name: low and fast, duration_s: 60, altitude_m: 1200, airspeed_mps: 145, reference: *manoeuvre, servos: *servos}
  - name: damaged
    duration_s: 60
    altitude_m: 3500
    airspeed_mps: 115
    reference: *manoeuvre
    servos: *servos
    sensors: *sensors
    faults: [{kind: cg_shift, aft_m: 0.28, at_s: 12}, {kind: icing, fraction: 0.6, at_s: 12}]
