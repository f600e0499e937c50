# All that is needed to repeat a flight. The nodes configure themselves from it.

std_msgs/Header header  # stamp: 0
uint32 format_version   # of the messages in a bag
string version          # of flight_rl

string scenario_name
string scenario       # the whole scenario, as JSON with the keys of a scenario file
uint64 seed           # of sensor noise and turbulence

string controller_source  # a built-in name or an absolute path; or a JSON object, for a user's code or another aircraft
string controller         # its name; empty until it has been loaded
string weights_sha256     # empty for a controller without weights
