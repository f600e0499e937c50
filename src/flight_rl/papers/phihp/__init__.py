"""`flight-rl reproduce phihp`: the published tasks, the ablations and the Citation."""
