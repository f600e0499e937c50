format_version: 2
description: The nominal flight in moderate turbulence
extends: nominal
turbulence: moderate
