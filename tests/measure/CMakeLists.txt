tunewright_test(reference SOURCES reference_test.cpp LIBRARIES tw_reference)
tunewright_test(timing SOURCES timing_test.cpp LIBRARIES tw_measure tw_verdict)
