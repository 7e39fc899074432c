find_package(SQLite3 3.37 REQUIRED)
tunewright_library(study PUBLIC tw_results PRIVATE SQLite::SQLite3)
