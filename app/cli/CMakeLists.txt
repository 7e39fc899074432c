find_package(CLI11 2.1 REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
tunewright_program(tunewright-cli ${sources})
target_link_libraries(tunewright-cli PRIVATE tw_actions CLI11::CLI11)
set_source_files_properties(command_line.cpp doctor.cpp PROPERTIES
    COMPILE_DEFINITIONS TUNEWRIGHT_VERSION="${PROJECT_VERSION}")
add_dependencies(tunewright-cli tunewright-builder tunewright-runner)
