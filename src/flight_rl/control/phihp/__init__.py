"""PhIHP in flight: the physics-informed model, the hybrid planner and the aircraft's controller."""
