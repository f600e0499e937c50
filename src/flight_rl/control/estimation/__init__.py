"""From late, slow, noisy and false readings to the present state and each sensor's health."""
