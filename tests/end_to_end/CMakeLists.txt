find_package(SQLite3 REQUIRED)
foreach(name IN ITEMS commands faults platforms)
    tunewright_test(cli_${name} SOURCES test_cli_${name}.cpp LIBRARIES tw_trial tw_base SQLite::SQLite3
        PROGRAMS tunewright-cli)
endforeach()
