find_package(tomlplusplus 3.3 REQUIRED)
tunewright_library(kernels
    PUBLIC tw_task tw_store
    PRIVATE tw_formats tw_search nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus Qt6::Core)
