format_version: 1
description: A Cessna 172P, a light piston single
jsbsim: c172p
altitude_m: 1000
airspeed_mps: 50
