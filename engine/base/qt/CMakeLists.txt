find_package(tomlplusplus 3.3 REQUIRED GLOBAL)
find_package(ZLIB REQUIRED)
tunewright_library(base_qt PUBLIC tw_base tomlplusplus::tomlplusplus Qt6::Core PRIVATE ZLIB::ZLIB)
