format_version: 1
description: A Cessna Citation 500 business jet, fitted to records of TU Delft's CitAST model
coefficients: shipped
altitude_m: 2000
airspeed_mps: 90
