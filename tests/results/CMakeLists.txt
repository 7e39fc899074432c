tunewright_test(standing SOURCES test_standing.cpp LIBRARIES tw_results)
tunewright_test(agreement SOURCES test_agreement.cpp made_contests.cpp LIBRARIES tw_ui tw_actions tw_compiler tw_text_model
    PROGRAMS tunewright-cli)
