tunewright_library(workers
    SOURCES build_pool.cpp device.cpp machine_turn.cpp programs.cpp worker.cpp worker_pool.cpp
    PUBLIC tw_protocol tw_platform Qt6::Core)
