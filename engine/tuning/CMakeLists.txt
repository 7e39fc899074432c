tunewright_library(tuning
    PUBLIC tw_analysis tw_devices tw_failures tw_formats tw_importing tw_kernels tw_network tw_protocol tw_store
        tw_toolchains Qt6::Core
    PRIVATE tw_deploy tw_graph tw_platform tw_reference tw_schedule tw_search tw_verdict tw_workers
        nlohmann_json::nlohmann_json tw_toml)
set_target_properties(tw_tuning PROPERTIES AUTOMOC ON)
set_source_files_properties(machine_facts.cpp PROPERTIES COMPILE_DEFINITIONS TUNEWRIGHT_VERSION="${PROJECT_VERSION}")
