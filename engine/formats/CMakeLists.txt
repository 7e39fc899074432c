find_package(ZLIB REQUIRED)

tunewright_library(formats
    SOURCES autotvm_flop.cpp autotvm_log.cpp kernel_tuner_cache.cpp log_reading.cpp text_file.cpp tuning_log.cpp
    PUBLIC tw_task
    PRIVATE nlohmann_json::nlohmann_json Qt6::Core ZLIB::ZLIB)
