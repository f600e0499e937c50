format_version: 2
description: A healthy aircraft at 2000 m and 140 m/s
extends: fc2
altitude_m: 2000
airspeed_mps: 140
