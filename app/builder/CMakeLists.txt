tunewright_program(tunewright-builder main.cpp own_kernels.cpp)
target_link_libraries(tunewright-builder PRIVATE tw_llvm)
