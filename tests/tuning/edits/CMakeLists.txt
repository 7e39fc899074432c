tunewright_test(kernel_edits SOURCES test_kernel_edits.cpp LIBRARIES tw_tuning PROGRAMS tunewright-cli)
target_compile_definitions(test_kernel_edits PRIVATE C_COMPILER="${TUNEWRIGHT_TEST_COMPILER}")
