find_package(SQLite3 3.37 REQUIRED)
tunewright_library(store
    PUBLIC tw_results tw_task
    PRIVATE tw_platform SQLite::SQLite3 nlohmann_json::nlohmann_json)
