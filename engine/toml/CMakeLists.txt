find_package(tomlplusplus 3.3 REQUIRED GLOBAL)
tunewright_library(toml PUBLIC tw_task tomlplusplus::tomlplusplus Qt6::Core)
