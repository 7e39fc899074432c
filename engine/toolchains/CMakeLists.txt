find_package(ZLIB REQUIRED)
tunewright_library(toolchains PUBLIC tw_base_qt tw_trial PRIVATE ZLIB::ZLIB)
