tunewright_library(schedule
    SOURCES features.cpp knobs.cpp loop_nest.cpp plan.cpp product.cpp schedule_space.cpp starting_points.cpp tiling.cpp
    PUBLIC tw_task)
