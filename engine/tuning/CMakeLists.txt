tunewright_library(tuning PUBLIC tw_workloads)
set_target_properties(tw_tuning PROPERTIES AUTOMOC ON)
