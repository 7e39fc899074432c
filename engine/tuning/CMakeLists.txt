tunewright_library(tuning PUBLIC tw_workloads)
set_target_properties(tw_tuning PROPERTIES AUTOMOC ON)
set_source_files_properties(machine.cpp PROPERTIES COMPILE_DEFINITIONS TUNEWRIGHT_VERSION="${PROJECT_VERSION}")
