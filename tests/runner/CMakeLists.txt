tunewright_test(reference SOURCES reference_test.cpp LIBRARIES tw_runner)
tunewright_test(timing SOURCES timing_test.cpp LIBRARIES tw_runner tw_trial)
