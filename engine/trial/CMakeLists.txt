tunewright_library(trial PUBLIC tw_base)
