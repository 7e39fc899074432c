tunewright_test(tuning_run SOURCES test_tuning_run.cpp LIBRARIES tw_tuning tw_schedule)
tunewright_test(tuning_options SOURCES test_tuning_options.cpp LIBRARIES tw_tuning)
tunewright_test(session SOURCES test_session.cpp LIBRARIES tw_tuning PROGRAMS tunewright-builder tunewright-runner)
