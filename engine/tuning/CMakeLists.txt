find_package(tomlplusplus 3.3 REQUIRED)
tunewright_library(tuning
    PUBLIC tw_store tw_protocol tw_formats Qt6::Core
        $<TARGET_NAME_IF_EXISTS:tw_kernels>
        $<TARGET_NAME_IF_EXISTS:tw_toolchains>
        $<TARGET_NAME_IF_EXISTS:tw_failures>
        $<TARGET_NAME_IF_EXISTS:tw_devices>
        $<TARGET_NAME_IF_EXISTS:tw_analysis>
        $<TARGET_NAME_IF_EXISTS:tw_importing>
        $<TARGET_NAME_IF_EXISTS:tw_network>
    PRIVATE tw_deploy tw_graph tw_platform tw_reference tw_schedule tw_search tw_verdict tw_workers nlohmann_json::nlohmann_json
        tomlplusplus::tomlplusplus)
set_target_properties(tw_tuning PROPERTIES AUTOMOC ON)
set_source_files_properties(machine_facts.cpp PROPERTIES COMPILE_DEFINITIONS TUNEWRIGHT_VERSION="${PROJECT_VERSION}")
