tunewright_library(actions PUBLIC tw_tuning)
