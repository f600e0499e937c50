# Leave the scenario's manoeuvre and hold these from the next step on. What is left out stays as it is.

float64 UNSET=-1.0e+9

float64 altitude_m -1.0e+9    # m, above the ground
float64 airspeed_mps -1.0e+9  # m/s, true airspeed
float64 heading_deg -1.0e+9   # deg, clockwise from north; give this or bank_deg
float64 bank_deg -1.0e+9      # deg; positive right wing down
