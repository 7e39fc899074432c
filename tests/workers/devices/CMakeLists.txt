add_executable(fixture_runner fixture_runner.cpp)
target_link_libraries(fixture_runner PRIVATE tw_trial)

add_library(device_test_support STATIC pool_fixture.cpp ../support.cpp)
target_link_libraries(device_test_support PUBLIC tw_workers Qt6::Test)
target_compile_definitions(device_test_support PRIVATE FIXTURE_KERNELS="$<TARGET_FILE:fixture_kernels>")
add_dependencies(device_test_support fixture_kernels fixture_runner tunewright-runner)

tunewright_test(device_settings SOURCES test_device_settings.cpp LIBRARIES device_test_support)
tunewright_test(device_pool SOURCES test_device_pool.cpp LIBRARIES device_test_support)
tunewright_test(devices_panel SOURCES test_devices_panel.cpp ../../ui/window_driver.h
    LIBRARIES device_test_support tw_ui PROGRAMS tunewright-builder)

if(LINUX)
    tunewright_test(remote_devices SOURCES test_remote_devices.cpp ssh_server.cpp LIBRARIES device_test_support
        PROGRAMS tunewright-cli device_runners)
    add_test(NAME slurm COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/slurm.sh $<TARGET_FILE:tunewright-cli>)
    set_tests_properties(slurm PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
endif()
