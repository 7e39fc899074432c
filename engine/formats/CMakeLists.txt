# No version is named: its package would accept only the very same one. 3.0 and later serve.
find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)

tunewright_library(formats
    PUBLIC tw_task
    PRIVATE nlohmann_json::nlohmann_json Qt6::Core simdjson::simdjson ZLIB::ZLIB tw_store)
