tunewright_program(tunewright-builder main.cpp)
target_link_libraries(tunewright-builder PRIVATE tw_llvm)
