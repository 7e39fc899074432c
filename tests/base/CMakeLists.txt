tunewright_test(platform SOURCES platform_test.cpp LIBRARIES tw_trial)
