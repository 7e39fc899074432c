tunewright_program(tunewright WIN32 main.cpp)
target_link_libraries(tunewright PRIVATE tw_base tw_ui)
add_dependencies(tunewright tunewright-builder tunewright-runner)
