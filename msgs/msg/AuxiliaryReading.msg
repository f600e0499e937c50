# What the further sensors measure. Sent in the steps whose reading has "auxiliary_reading" in its frame_id.

std_msgs/Header header  # stamp: simulated time, as on the clock topic; it runs on through a reset
uint32 step             # steps of 0.01 s since the start or the last reset

float64 elevator  # rad, measured deflection; positive pitches down
float64 aileron   # rad, measured deflection; positive rolls left
float64 rudder    # rad, measured deflection; positive yaws left

float64 specific_force_x  # m/s^2, accelerometer along body x (FRD: forward, right, down)
float64 specific_force_y  # m/s^2, accelerometer along body y (FRD)
float64 specific_force_z  # m/s^2, accelerometer along body z (FRD)

float64 velocity_north  # m/s, over the ground (NED)
float64 velocity_east   # m/s, over the ground (NED)
float64 velocity_down   # m/s, over the ground (NED)
