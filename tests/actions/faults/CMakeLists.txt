tunewright_test(fault_reports SOURCES test_fault_reports.cpp LIBRARIES tw_actions tw_runner PROGRAMS tunewright-cli)
tunewright_test(fault_views SOURCES test_fault_views.cpp ../../ui/window_driver.h LIBRARIES tw_ui
    PROGRAMS tunewright-cli)
