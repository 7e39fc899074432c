add_library(runner_main OBJECT main.cpp)
target_link_libraries(runner_main PUBLIC tw_runner)

tunewright_program(tunewright-runner)
target_link_libraries(tunewright-runner PRIVATE runner_main)
if(MINGW)
    # One file is all there is to copy to another machine.
    target_link_options(tunewright-runner PRIVATE -static)
endif()

include(device_runners.cmake)
