find_package(ZLIB REQUIRED)
tunewright_test(tuning_log SOURCES test_tuning_log.cpp LIBRARIES tw_interchange ZLIB::ZLIB)
tunewright_test(trial_table SOURCES test_trial_table.cpp LIBRARIES tw_interchange tw_study)
