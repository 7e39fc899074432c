tunewright_test(tuners SOURCES test_tuners.cpp LIBRARIES tw_search)
tunewright_test(task_scheduler SOURCES test_task_scheduler.cpp LIBRARIES tw_search)
tunewright_test(mix_ladder SOURCES test_mix_ladder.cpp LIBRARIES tw_search tw_results)
