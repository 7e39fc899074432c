tunewright_program(tunewright-builder main.cpp own_kernels.cpp)
target_link_libraries(tunewright-builder PRIVATE tw_codegen tw_protocol tw_platform tw_toolchains Qt6::Core)
