# The airspeed and heading to hold. Sent in the steps whose reference has "guidance" in its frame_id.

std_msgs/Header header  # stamp: simulated time, as on the clock topic; it runs on through a reset
uint32 step             # steps of 0.01 s since the start or the last reset

float64 airspeed  # m/s, true airspeed; NaN: none is asked for
float64 heading   # rad, clockwise from north; takes the place of the reference's roll; NaN: none is asked for
