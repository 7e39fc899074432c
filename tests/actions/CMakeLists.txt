tunewright_test(doctor SOURCES test_doctor.cpp LIBRARIES tw_actions)
