tunewright_test(runs SOURCES test_runs.cpp LIBRARIES tw_actions PROGRAMS tunewright-cli)
tunewright_test(runs_window SOURCES test_runs_window.cpp ../../ui/window_driver.h LIBRARIES tw_ui
    PROGRAMS tunewright-cli)
