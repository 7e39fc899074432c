find_package(tomlplusplus 3.3 REQUIRED)
tunewright_library(devices PUBLIC tw_workers PRIVATE tw_schedule tomlplusplus::tomlplusplus)
