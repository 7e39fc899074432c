find_package(SQLite3 3.37 REQUIRED)
tunewright_library(store
    SOURCES columns.cpp database.cpp module_folder.cpp records.cpp schema.cpp study.cpp study_file.cpp study_writer.cpp
    PUBLIC tw_task
    PRIVATE SQLite::SQLite3 nlohmann_json::nlohmann_json)
