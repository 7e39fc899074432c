tunewright_library(results PUBLIC tw_search nlohmann_json::nlohmann_json)
# Until its includes keep to the layers.
target_link_libraries(tw_results PUBLIC tw_actions)
