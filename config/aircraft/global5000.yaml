format_version: 1
description: A Bombardier Global 5000, a large business jet
jsbsim: global5000
altitude_m: 5000
airspeed_mps: 170
