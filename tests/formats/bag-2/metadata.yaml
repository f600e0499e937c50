rosbag2_bagfile_information:
  version: 9
  storage_identifier: mcap
  starting_time:
    nanoseconds_since_epoch: 0
  duration:
    nanoseconds: 40000000
  message_count: 59
  topics_with_message_count:
  - topic_metadata:
      name: /flight
      type: flight_rl_msgs/msg/FlightInfo
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 1
        reliability: reliable
        durability: transient_local
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_1a901ded35ac67783e028d184a47d84fd4c5eb5478d780a514a24fa517c5530b
    message_count: 1
  - topic_metadata:
      name: /clock
      type: rosgraph_msgs/msg/Clock
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_692f7a66e93a3c83e71765d033b60349ba68023a8c689a79e48078bcb5c58564
    message_count: 5
  - topic_metadata:
      name: /state
      type: flight_rl_msgs/msg/AircraftState
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_223e26e20dff5897979600c2ef068458718a3aecd49176aed52b50e9dc047e13
    message_count: 5
  - topic_metadata:
      name: /guidance
      type: flight_rl_msgs/msg/Guidance
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_2772ae1149c14b4b35948b7f6925a17ed07cf7251b9691e4b30d4c167f4a701d
    message_count: 5
  - topic_metadata:
      name: /reference
      type: flight_rl_msgs/msg/Reference
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_0f149bf44797317e60cf9273702e2cede3dba608a056aae4a0eb0869c6b3b758
    message_count: 5
  - topic_metadata:
      name: /auxiliary_reading
      type: flight_rl_msgs/msg/AuxiliaryReading
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_4b81668bed5a6147868011ca6ca912e785859593b94d5f5f8a26faa379a9118c
    message_count: 5
  - topic_metadata:
      name: /reading
      type: flight_rl_msgs/msg/SensorReading
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_5e550c0df342fea55620f0989a00cb4dbf6ad3cee8518e565f6014463cf50c90
    message_count: 5
  - topic_metadata:
      name: /attitude_reference
      type: flight_rl_msgs/msg/Reference
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_0f149bf44797317e60cf9273702e2cede3dba608a056aae4a0eb0869c6b3b758
    message_count: 5
  - topic_metadata:
      name: /sensor_health
      type: flight_rl_msgs/msg/SensorHealth
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_1a9cdf433a82b057309ccdd0e5bec08ef365973b4992ee2c2cc6add4892e2757
    message_count: 4
  - topic_metadata:
      name: /command
      type: flight_rl_msgs/msg/SurfaceCommand
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_be9e807483b74b4c02d67d91d1c3e4c46458772d8883e8561a198aa9dcdd73ee
    message_count: 5
  - topic_metadata:
      name: /actuator_input
      type: flight_rl_msgs/msg/ActuatorInput
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_6d246d73d554b29dd95bd0387539a4878dc2e2d90b101d0f1b6953c3a2e62e38
    message_count: 5
  - topic_metadata:
      name: /throttle
      type: flight_rl_msgs/msg/ThrottleCommand
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_2437c0cabf20b21a9d4a443364be10904d72e3f3662bb78df10a7ba4f50fdcbf
    message_count: 4
  - topic_metadata:
      name: /engine_input
      type: flight_rl_msgs/msg/EngineInput
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_c62c762d4e88d5c8564ddbf8ece26c94c6c5e554db850413b9aa02884ae2565b
    message_count: 4
  - topic_metadata:
      name: /status
      type: flight_rl_msgs/msg/FlightStatus
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 100
        reliability: reliable
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_189fb82fb584e378f18e9e70db55ad83a8ce4c18532d33b9bc4f1b0875d3e714
    message_count: 1
  compression_format: ''
  compression_mode: ''
  relative_file_paths:
  - bag-2_0.mcap
  files:
  - path: bag-2_0.mcap
    starting_time:
      nanoseconds_since_epoch: 0
    duration:
      nanoseconds: 40000000
    message_count: 59
  custom_data: null
  ros_distro: ''
