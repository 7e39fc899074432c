tunewright_program(tunewright-builder main.cpp)
target_link_libraries(tunewright-builder PRIVATE tw_llvm)

tunewright_program(tunewright-analyser analyser.cpp)
target_link_libraries(tunewright-analyser PRIVATE tw_proposal)
# Whatever needs the workers gets this one too.
add_dependencies(tunewright-builder tunewright-analyser)
