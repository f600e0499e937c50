# The readings that the controller has found false. Sent in the steps whose command has "sensor_health" in its
# frame_id: step 0 of a controller that checks its sensors, and every step in which it blames one.

std_msgs/Header header  # stamp: simulated time, as on the clock topic; it runs on through a reset
uint32 step             # steps of 0.01 s since the start or the last reset

bool p_blamed
bool q_blamed
bool r_blamed
bool airspeed_blamed
bool alpha_blamed
bool beta_blamed
bool roll_blamed
bool pitch_blamed
bool heading_blamed
bool altitude_blamed
bool north_blamed
bool east_blamed
