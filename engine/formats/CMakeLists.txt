find_package(ZLIB REQUIRED)

tunewright_library(formats
    SOURCES autotvm_flop.cpp autotvm_log.cpp kernel_tuner_cache.cpp log_reading.cpp text_file.cpp tuning_log.cpp
    PUBLIC tw_task
    PRIVATE nlohmann_json::nlohmann_json Qt6::Core ZLIB::ZLIB)

target_sources(tw_formats PRIVATE output_file.cpp trial_table.cpp)
target_link_libraries(tw_formats PRIVATE tw_store)
