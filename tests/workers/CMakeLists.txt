tunewright_program(fixture_worker fixture_worker.cpp)
target_link_libraries(fixture_worker PRIVATE tw_workers)

add_library(fixture_kernels MODULE fixture_kernels.c)
target_include_directories(fixture_kernels PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(fixture_kernels PRIVATE $<$<PLATFORM_ID:Linux>:m>)

tunewright_test(worker_pool SOURCES worker_pool_test.cpp support.cpp LIBRARIES tw_workers PROGRAMS fixture_worker)
tunewright_test(build_pool SOURCES build_pool_test.cpp support.cpp LIBRARIES tw_workers tw_compiler
    PROGRAMS tunewright-builder)
tunewright_test(device SOURCES device_test.cpp support.cpp LIBRARIES tw_workers tw_trial
    PROGRAMS fixture_worker fixture_kernels tunewright-runner)
target_compile_definitions(test_device PRIVATE FIXTURE_KERNELS="$<TARGET_FILE:fixture_kernels>")
