tunewright_library(importing
    PUBLIC tw_formats tw_store
    PRIVATE tw_platform nlohmann_json::nlohmann_json Qt6::Core)
