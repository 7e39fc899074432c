find_package(ZLIB REQUIRED)
tunewright_test(error_budget SOURCES test_error_budget.cpp
    LIBRARIES tw_compiled_model tw_study ZLIB::ZLIB PROGRAMS tunewright-cli)
