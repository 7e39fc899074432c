tunewright_library(runner PUBLIC tw_trial)
