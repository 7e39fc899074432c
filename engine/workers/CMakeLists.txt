tunewright_library(workers PUBLIC tw_compiler tw_toolchains)
# Until its includes keep to the layers.
target_link_libraries(tw_workers PUBLIC tw_actions)
