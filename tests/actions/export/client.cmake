# A user's project for client.c, in the folder that holds the exports.
cmake_minimum_required(VERSION 3.16)
project(client C)

list(APPEND CMAKE_PREFIX_PATH ${PROJECT_SOURCE_DIR})
# Finding a package twice does no harm.
foreach(name first first twin second)
    find_package(${name} REQUIRED)
endforeach()
add_executable(client client.c)
target_link_libraries(client first::first twin::twin second::second_static)
add_subdirectory(examples/second)
