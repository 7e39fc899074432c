find_package(simdjson 3.0 REQUIRED)
find_package(ZLIB REQUIRED)

tunewright_library(formats
    PUBLIC tw_task
    PRIVATE nlohmann_json::nlohmann_json Qt6::Core simdjson::simdjson ZLIB::ZLIB tw_store)
