tunewright_library(results PUBLIC tw_search nlohmann_json::nlohmann_json)
