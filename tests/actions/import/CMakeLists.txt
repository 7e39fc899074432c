tunewright_test(importing SOURCES test_importing.cpp LIBRARIES tw_actions)
tunewright_test(cli_import SOURCES test_cli_import.cpp LIBRARIES tw_trial PROGRAMS tunewright-cli)
tunewright_test(ui_importing SOURCES test_ui_importing.cpp ../../ui/window_driver.h
    LIBRARIES tw_ui PROGRAMS tunewright-builder tunewright-runner)
