tunewright_test(protocol SOURCES protocol_test.cpp LIBRARIES tw_trial)
