format_version: 1
description: A light twin, with most of the optional keys
jsbsim: c310
altitude_m: 1500
airspeed_mps: 80
elevator: {travel_deg: [-12, 4], sign: 1, slowest_rate_dps: 30}
stall_alpha_deg: 13
load_limits_g: [-0.5, 3]
auto_throttle: {bandwidth_radps: 0.3, integral_s: 12}
properties: {fcs/flap-cmd-norm: 0}
