tunewright_program(tunewright WIN32 main.cpp)
target_link_libraries(tunewright PRIVATE tw_base tw_ui)
target_compile_definitions(tunewright PRIVATE TUNEWRIGHT_VERSION="${PROJECT_VERSION}")
add_dependencies(tunewright tunewright-builder tunewright-runner)
