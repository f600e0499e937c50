format_version: 1
description: A Piper J-3 Cub, a slow two-seater
jsbsim: J3Cub
altitude_m: 500
airspeed_mps: 30
