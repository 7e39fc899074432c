find_package(SQLite3 REQUIRED)
tunewright_test(store SOURCES test_store.cpp LIBRARIES tw_study SQLite::SQLite3)
