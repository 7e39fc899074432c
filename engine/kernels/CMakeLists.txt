tunewright_library(kernels
    PUBLIC tw_task tw_store
    PRIVATE tw_formats tw_search nlohmann_json::nlohmann_json tw_toml Qt6::Core)
