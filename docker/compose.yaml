# A flight with rviz2 and rqt on the host's X display. See docs/install.md.
services:
  flight:
    image: flight_rl
    build:
      context: ..
      dockerfile: docker/Dockerfile
    command: ["ros2", "launch", "flight_rl", "hybrid_altitude.launch.py", "rviz:=true", "plot:=true"]
    init: true
    stop_signal: SIGINT
    environment:
      DISPLAY: ${DISPLAY:?set DISPLAY to the X display for rviz2}
      QT_X11_NO_MITSHM: "1"
    volumes:
      - /tmp/.X11-unix:/tmp/.X11-unix:ro
      - home:/home/ubuntu

volumes:
  home:
