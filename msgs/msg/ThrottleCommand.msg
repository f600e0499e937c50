# The attitude controller's throttles for a step. Without one, the auto-throttle flies that step.
# Publish it before the step's SurfaceCommand, and put "throttle" in that command's frame_id.

std_msgs/Header header  # stamp: simulated time, as on the clock topic; it runs on through a reset
uint32 step             # steps of 0.01 s since the start or the last reset

float64[] throttle  # for each engine from left to right; 0 is idle, 1 is full thrust
