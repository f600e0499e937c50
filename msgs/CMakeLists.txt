cmake_minimum_required(VERSION 3.20)
project(flight_rl_msgs)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(ament_cmake REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)

if(FLIGHT_RL_QUICK_BUILD)
  add_compile_options(-O0)  # Each step's messages travel as bytes, past this code.
endif()

file(GLOB definitions CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${definitions} DEPENDENCIES builtin_interfaces std_msgs)

# One translation unit for each C++ library compiles the headers once instead of once a message.
# Whether generated sources can share one depends on the ROS release, so ./run asks on the pinned one only.
if(FLIGHT_RL_QUICK_BUILD)
  foreach(library cpp fastrtps_c fastrtps_cpp introspection_cpp)
    set_target_properties(${PROJECT_NAME}__rosidl_typesupport_${library}
      PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endforeach()
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
