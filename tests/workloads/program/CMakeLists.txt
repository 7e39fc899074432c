tunewright_program(fixture_program fixture_program.cpp)
target_include_directories(fixture_program PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(fixture_program PRIVATE tw_base Qt6::Core)

tunewright_test(program_file SOURCES test_program_file.cpp LIBRARIES tw_workloads tw_search)
foreach(name IN ITEMS commands examples export faults scores serve sharing windows)
    tunewright_test(program_${name} SOURCES test_program_${name}.cpp LIBRARIES tw_study tw_base
        PROGRAMS tunewright-cli fixture_program)
endforeach()
target_compile_definitions(test_program_export PRIVATE CMAKE_PROGRAM="${CMAKE_COMMAND}"
    CMAKE_GENERATOR="${CMAKE_GENERATOR}" MAKE_PROGRAM="${CMAKE_MAKE_PROGRAM}"
    IS_CROSS_BUILT=$<BOOL:${CMAKE_CROSSCOMPILING}>)
