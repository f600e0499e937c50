format_version: 2
description: The nominal flight with PH-LAB's sensor noise and bias
extends: nominal
sensor_noise: true
low_pass_filter: true  # heeded by the paper's controllers only
