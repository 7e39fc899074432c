add_executable(tunewright-builder main.cpp)
target_link_libraries(tunewright-builder PRIVATE tw_codegen tw_protocol tw_platform Qt6::Core)
