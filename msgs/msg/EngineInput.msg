# What the engines are given. Sent in the steps whose actuator input has "engine_input" in its frame_id.

std_msgs/Header header  # stamp: simulated time, as on the clock topic; it runs on through a reset
uint32 step             # steps of 0.01 s since the start or the last reset

float64[] throttle  # for each engine from left to right, 0 to 1; empty: the auto-throttle flies
float64[] health    # the fraction of its thrust that each engine has left; empty: all are healthy
