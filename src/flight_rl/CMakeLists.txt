cmake_minimum_required(VERSION 3.20)
project(flight_rl NONE)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)

file(REAL_PATH "${CMAKE_CURRENT_SOURCE_DIR}" source)
cmake_path(SET repository NORMALIZE "${source}/../..")

# This folder is also the Python package. ament_python_install_package would copy its links to config/ and
# msgs/ as dangling links, so the files are listed and installed one by one.
file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE "${source}" "${source}/*.py")
file(GLOB_RECURSE data CONFIGURE_DEPENDS RELATIVE "${source}"
  "${source}/config/*" "${source}/msgs/*.msg" "${source}/msgs/*.srv" "${source}/*.safetensors")
list(REMOVE_ITEM modules __init__.py)
ament_python_install_module(__init__.py DESTINATION_SUFFIX ${PROJECT_NAME} SKIP_COMPILE)
foreach(path IN LISTS modules data)
  cmake_path(GET path PARENT_PATH folder)
  install(FILES "${path}" DESTINATION "${PYTHON_INSTALL_DIR}/${PROJECT_NAME}/${folder}")
endforeach()

function(install_executable name module argument destination)
  configure_file(executable.py.in "executables/${name}" @ONLY
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  install(PROGRAMS "${CMAKE_CURRENT_BINARY_DIR}/executables/${name}" DESTINATION "${destination}")
endfunction()

install_executable(flight-rl flight_rl.cli.main "" bin)
install_executable(plot flight_rl.ros.viewing.rqt_plugin "" lib/${PROJECT_NAME})
file(STRINGS ros/roles.py roles REGEX "^    \"[a-z_]+\": ")  # the keys of NODE_CLASSES
list(TRANSFORM roles REPLACE "^ *\"([a-z_]+)\".*" "\\1")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ros/roles.py)
foreach(name IN LISTS roles ITEMS composed)
  install_executable(${name} flight_rl.ros.processes.executable "\"${name}\"" lib/${PROJECT_NAME})
endforeach()

file(GLOB launch_files CONFIGURE_DEPENDS "${repository}/launch/*.py")
install(FILES ${launch_files} DESTINATION share/${PROJECT_NAME}/launch)
install(FILES "${repository}/config/rqt_plugin.xml" DESTINATION share/${PROJECT_NAME})

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  ament_add_pytest_test(tests "${repository}/tests" WORKING_DIRECTORY "${repository}" TIMEOUT 1800)
endif()

ament_package()
