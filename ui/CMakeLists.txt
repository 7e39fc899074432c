include(qcustomplot.cmake)

tunewright_library(ui
    PUBLIC Qt6::Widgets tw_tuning tw_store tw_task
    PRIVATE qcustomplot tw_deploy tw_graph tw_platform tw_search)
# The target's Qt may lack zstd, though the one that holds rcc has it.
set_target_properties(tw_ui PROPERTIES AUTOMOC ON AUTORCC ON AUTORCC_OPTIONS --no-zstd)
