add_executable(tunewright-runner main.cpp)
target_link_libraries(tunewright-runner PRIVATE tw_measure)
target_compile_definitions(tunewright-runner PRIVATE TUNEWRIGHT_VERSION="${PROJECT_VERSION}")
if(MINGW)
    # One file is all there is to copy to another machine.
    target_link_options(tunewright-runner PRIVATE -static)
endif()
