tunewright_test(ui_trial_table SOURCES test_trial_table.cpp ../window_driver.h LIBRARIES tw_ui PROGRAMS tunewright-cli)
