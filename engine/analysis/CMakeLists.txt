tunewright_library(analysis
    PUBLIC tw_task tw_store
    PRIVATE tw_kernels tw_search nlohmann_json::nlohmann_json)
