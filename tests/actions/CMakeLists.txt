tunewright_test(doctor SOURCES test_doctor.cpp LIBRARIES tw_actions)
tunewright_test(diagnostics_window SOURCES test_diagnostics_window.cpp ../ui/window_driver.h LIBRARIES tw_ui
    PROGRAMS tunewright-cli)
