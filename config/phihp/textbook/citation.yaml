# The Citation 500 of TU Delft's Flight Dynamics course, which phihp's priors start from. SI units and radians.
aircraft: citation
mass: 4547.8
wing_area: 24.2
chord: 2.022
span: 13.36
inertia: [9741, 18222, 30034, 1623]  # xx, yy, zz, xz
typical_airspeed: 100
typical_pressure: 4000
surface_rates: [0.3490658503988659, 0.6981317007977318, 0.3490658503988659]
stall_alpha: 0.19198621771937624
# The course linearises about a trim, so it has no cz_0 or cm_0: these two are round guesses.
derivatives:
  cz_0: -0.3
  cz_alpha: -5.16
  cz_q: -3.86
  cz_elevator: -0.624
  cm_0: 0
  cm_alpha: -0.43
  cm_alpha_rate: -3.7
  cm_q: -7.04
  cm_elevator: -1.553
  cy_beta: -0.99
  cy_p: -0.087
  cy_r: 0.43
  cy_rudder: 0.304
  cl_beta: -0.077
  cl_p: -0.344
  cl_r: 0.28
  cl_aileron: -0.235
  cl_rudder: 0.029
  cn_beta: 0.164
  cn_p: -0.011
  cn_r: -0.193
  cn_aileron: 0.029
  cn_rudder: -0.126
