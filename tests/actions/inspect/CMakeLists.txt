tunewright_test(failure_census SOURCES test_census.cpp LIBRARIES tw_actions tw_compiler)
tunewright_test(failure_commands SOURCES test_failure_commands.cpp LIBRARIES tw_toolchains
    PROGRAMS tunewright-cli)
tunewright_test(failure_panels SOURCES test_failure_panels.cpp ../../ui/window_driver.h LIBRARIES tw_ui
    PROGRAMS tunewright-cli)
