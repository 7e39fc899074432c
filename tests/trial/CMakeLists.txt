tunewright_test(task SOURCES test_task.cpp LIBRARIES tw_trial)
