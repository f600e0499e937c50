format_version: 2
description: A healthy aircraft at 5000 m and 140 m/s
extends: fc2
altitude_m: 5000
airspeed_mps: 140
