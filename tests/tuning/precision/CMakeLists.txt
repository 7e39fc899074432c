find_package(ZLIB REQUIRED)
tunewright_test(error_budget SOURCES test_error_budget.cpp
    LIBRARIES tw_compiled_model tw_study ZLIB::ZLIB PROGRAMS tunewright-cli)
tunewright_test(precision_window SOURCES test_precision_window.cpp ../../ui/window_driver.h
    LIBRARIES tw_ui tw_text_model ZLIB::ZLIB PROGRAMS tunewright-cli)
