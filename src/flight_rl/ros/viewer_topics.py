"""The topics that the viewer publishes and the recorder records, relative to the graph's namespace."""

VIEWER_TOPICS = {
    "tf": "tf2_msgs/msg/TFMessage",
    "odom": "nav_msgs/msg/Odometry",
    "imu": "sensor_msgs/msg/Imu",
    "markers": "visualization_msgs/msg/MarkerArray",
    "flown_path": "nav_msgs/msg/Path",
    "reference_path": "nav_msgs/msg/Path",
    "diagnostics": "diagnostic_msgs/msg/DiagnosticArray",
}
