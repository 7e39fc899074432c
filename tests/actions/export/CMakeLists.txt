find_package(Threads REQUIRED)
tunewright_test(thread_pool SOURCES test_thread_pool.cpp LIBRARIES Threads::Threads)

add_library(export_fixture STATIC export_fixture.cpp)
target_link_libraries(export_fixture PUBLIC tw_actions tw_base tw_compiler tw_study tw_workers Qt6::Core)

tunewright_test(library_export SOURCES test_library_export.cpp LIBRARIES export_fixture PROGRAMS tunewright-builder)
tunewright_test(library_use SOURCES test_library_use.cpp LIBRARIES export_fixture tw_runner Threads::Threads
                PROGRAMS tunewright-builder)
target_compile_definitions(test_library_use PRIVATE
    C_COMPILER="${TUNEWRIGHT_TEST_COMPILER}" CXX_COMPILER="${CMAKE_CXX_COMPILER}" CMAKE_PROGRAM="${CMAKE_COMMAND}")
tunewright_test(instruction_sets SOURCES test_instruction_sets.cpp LIBRARIES export_fixture tw_compiled_model
                PROGRAMS tunewright-cli)
target_compile_definitions(test_instruction_sets PRIVATE C_COMPILER="${TUNEWRIGHT_TEST_COMPILER}")
tunewright_test(blas SOURCES test_blas.cpp LIBRARIES export_fixture tw_compiled_model PROGRAMS tunewright-cli)
target_compile_definitions(test_blas PRIVATE C_COMPILER="${TUNEWRIGHT_TEST_COMPILER}" CMAKE_PROGRAM="${CMAKE_COMMAND}")
