"""Who may step, and when. Nothing here imports ROS."""
