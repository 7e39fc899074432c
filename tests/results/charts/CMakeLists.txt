tunewright_test(analysis SOURCES test_analysis.cpp LIBRARIES tw_actions tw_interchange)
tunewright_test(analysis_export SOURCES test_export.cpp LIBRARIES tw_tuning tw_actions PROGRAMS tunewright-cli)
tunewright_test(analysis_window
    SOURCES test_analysis_window.cpp ../../ui/window_driver.h
    LIBRARIES tw_ui tw_text_model
    PROGRAMS tunewright-cli)
