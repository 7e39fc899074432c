tunewright_library(workloads PUBLIC tw_interchange tw_runner tw_workers)
# Until its includes keep to the layers.
target_link_libraries(tw_workloads PUBLIC tw_actions)
