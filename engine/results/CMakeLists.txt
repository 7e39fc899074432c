tunewright_library(results PUBLIC tw_task PRIVATE tw_verdict nlohmann_json::nlohmann_json)
