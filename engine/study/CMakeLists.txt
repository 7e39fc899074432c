find_package(SQLite3 3.37 REQUIRED)
tunewright_library(study PUBLIC tw_results Qt6::Core SQLite::SQLite3)
