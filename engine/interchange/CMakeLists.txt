# No version is named: its package would accept only the very same one. 3.0 and later serve.
find_package(simdjson REQUIRED)

tunewright_library(interchange PUBLIC tw_base_qt tw_study PRIVATE simdjson::simdjson)
