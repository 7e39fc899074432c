find_package(ZLIB REQUIRED)
tunewright_library(toolchains
    PUBLIC tw_task
    PRIVATE tw_platform tw_protocol Qt6::Core tw_toml ZLIB::ZLIB)
