find_package(ZLIB REQUIRED)
tunewright_test(tuning_log SOURCES test_tuning_log.cpp LIBRARIES tw_formats ZLIB::ZLIB)
