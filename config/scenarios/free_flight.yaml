format_version: 2
description: Straight and level until stopped, for steering by hand
duration_s: null
