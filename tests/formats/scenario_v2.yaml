format_version: 2
extends: free_flight
aircraft: aircraft_v1.yaml
duration_s: 3
reference:
  altitude: [{at_s: 1, over_s: 20, by_m: 200, within_power: true}]
  heading: [{at_s: 1, over_s: 30, to_deg: 350}]
  airspeed: [{at_s: 1, to_mps: 75}]
sensors:
  all: {delay_s: 0.01}
  gyros: {rate_hz: 50, resolution_dps: 0.01, bias_dps: 0.01, noise_dps: 0.02}
faults:
  - {kind: engine_failure, engine: right, fraction: 0.5, at_s: 1}
  - {kind: runaway, surface: rudder, rate_dps: 2, angle_deg: 1, at_s: 2}
  - {kind: oscillation, surface: aileron, amplitude_deg: 1, frequency_hz: 2}
