tunewright_library(toolchains PUBLIC tw_base_qt tw_trial)
