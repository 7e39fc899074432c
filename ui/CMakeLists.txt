include(qcustomplot.cmake)

tunewright_library(ui PUBLIC Qt6::Widgets tw_actions qcustomplot)
# The target's Qt may lack zstd, though the one that holds rcc has it.
set_target_properties(tw_ui PROPERTIES AUTOMOC ON AUTORCC ON AUTORCC_OPTIONS --no-zstd)
