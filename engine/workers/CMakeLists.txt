tunewright_library(workers
    PUBLIC tw_protocol tw_platform Qt6::Core)
