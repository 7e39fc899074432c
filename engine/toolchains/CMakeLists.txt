find_package(tomlplusplus 3.3 REQUIRED)
find_package(ZLIB REQUIRED)
tunewright_library(toolchains
    PUBLIC tw_task
    PRIVATE tw_platform tw_protocol Qt6::Core tomlplusplus::tomlplusplus ZLIB::ZLIB)
