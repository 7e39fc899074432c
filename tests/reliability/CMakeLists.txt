find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)
tunewright_test(limits SOURCES test_limits.cpp LIBRARIES tw_interchange tw_workloads tw_base_qt ZLIB::ZLIB)
tunewright_test(leftovers SOURCES test_leftovers.cpp LIBRARIES tw_tuning tw_base PROGRAMS tunewright-cli)
tunewright_test(copied_study SOURCES test_copied_study.cpp LIBRARIES tw_study)
tunewright_test(stored_studies SOURCES test_stored_studies.cpp LIBRARIES tw_study tw_base PROGRAMS tunewright-cli)

if(UNIX)
    tunewright_test(suspended_tuner SOURCES test_suspended_tuner.cpp LIBRARIES tw_tuning tw_base PROGRAMS tunewright-cli)
endif()

add_library(tripwire MODULE tripwire.c)
tunewright_test(hostile_study SOURCES test_hostile_study.cpp LIBRARIES tw_trial tw_base SQLite::SQLite3
    PROGRAMS tunewright-cli tripwire)
target_compile_definitions(test_hostile_study PRIVATE TRIPWIRE_MODULE="$<TARGET_FILE:tripwire>")

# The short forms, which read /proc.
find_package(Python3 3.10 COMPONENTS Interpreter)
if(Python3_FOUND AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    function(tunewright_script_test name script)
        add_test(NAME ${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${script}
            --programs ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${ARGN})
        set_tests_properties(${name} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77)
    endfunction()
    tunewright_script_test(campaign_kills campaign.py --kills 12 --full-disks 0 --export-kills 4)
    tunewright_script_test(campaign_full_disk campaign.py --kills 0 --full-disks 4 --export-kills 0)
    # The sanitizers' own memory would hide ours.
    if(NOT TUNEWRIGHT_SANITIZERS)
        tunewright_script_test(large_tables large_tables.py)
        tunewright_script_test(soak soak.py --trials 2000)
    endif()
endif()
