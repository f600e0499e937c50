"""Showing a flight: ROS's standard topics, the rqt plugin and the browser page."""
