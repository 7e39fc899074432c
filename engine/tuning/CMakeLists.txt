find_package(tomlplusplus 3.3 REQUIRED)
tunewright_library(tuning
    SOURCES controls.cpp diagnosis.cpp duration.cpp exporting.cpp leaderboard.cpp local_bench.cpp option_table.cpp
        options.cpp progress.cpp rerun.cpp run_context.cpp run_plan.cpp search_loop.cpp session.cpp session.h
        settings_file.cpp task_search.cpp tuning_run.cpp verification.cpp workload.cpp
    PUBLIC tw_store tw_protocol tw_formats Qt6::Core
    PRIVATE tw_deploy tw_graph tw_platform tw_schedule tw_search tw_verdict tw_workers nlohmann_json::nlohmann_json
        tomlplusplus::tomlplusplus)
set_target_properties(tw_tuning PROPERTIES AUTOMOC ON)
set_source_files_properties(tuning_run.cpp PROPERTIES COMPILE_DEFINITIONS TUNEWRIGHT_VERSION="${PROJECT_VERSION}")
