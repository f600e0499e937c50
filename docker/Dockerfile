# ROS 2 Jazzy with rviz2, rqt and rosbag2, and this repository built as a colcon workspace.
# Build from the repository's root: docker build -f docker/Dockerfile -t flight_rl .
FROM ros:jazzy-ros-base
SHELL ["/bin/bash", "-o", "pipefail", "-c"]

WORKDIR /opt/flight_rl
COPY msgs/package.xml src/flight_rl/msgs/
COPY src/citation_sim/package.xml src/flight_rl/src/citation_sim/
COPY src/flight_rl/package.xml src/flight_rl/src/flight_rl/

# The ROS repository keeps only the newest version of each package, so a pinned one would soon be gone.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        python3-venv \
        ros-jazzy-rosbag2 \
        ros-jazzy-rqt-common-plugins \
        ros-jazzy-rviz2 \
        ros-jazzy-tf-transformations \
    && rosdep update --rosdistro jazzy \
    && rosdep install --from-paths src --ignore-src --rosdistro jazzy --default-yes \
    && rm -rf /var/lib/apt/lists/*

# pip brings the dependencies and colcon the project. ROS's messages need Ubuntu's NumPy, so that one stays.
COPY . src/flight_rl
ENV PATH=/opt/flight_rl/.venv/bin:$PATH
# hadolint ignore=DL3013,SC1091
RUN /usr/bin/python3 -m venv --system-site-packages .venv \
    && pip install --no-cache-dir --config-settings=wheel.cmake=false "numpy==1.26.*" "./src/flight_rl[jsbsim,watch]" \
    && pip uninstall --yes flight-rl \
    && . /opt/ros/jazzy/setup.bash \
    && python -m colcon --log-base /dev/null build --merge-install \
    && rm -rf build

# Ubuntu's image comes with the user ubuntu, whose id is 1000.
USER 1000:1000
WORKDIR /home/ubuntu
ENV HOME=/home/ubuntu ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST
ENTRYPOINT ["/opt/flight_rl/src/flight_rl/docker/entrypoint.sh"]
CMD ["ros2", "launch", "flight_rl", "hybrid_altitude.launch.py"]
