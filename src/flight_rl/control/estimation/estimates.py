"""The columns of an estimate: the twelve states as the next command will meet them, then these."""

from flight_rl.control.interface import STATES

CLIMB_RATE = len(STATES)  # m/s
ALPHA_RATE = CLIMB_RATE + 1  # rad/s, but for gusts
BETA_RATE = ALPHA_RATE + 1
PRESSURE = BETA_RATE + 1  # dynamic pressure over that at cruise
LEAD = PRESSURE + 1  # s, for each surface: how far its axis's states are thought to lie ahead of the present
LAG = LEAD + 3  # s, of each surface's servo
JERK = LAG + 3  # rad/s^3, what each surface is known to give at the cruise condition
COLUMNS = JERK + 3
