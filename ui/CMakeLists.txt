find_package(QCustomPlotQt6 REQUIRED)

tunewright_library(ui
    PUBLIC Qt6::Widgets tw_tuning tw_store tw_task
    PRIVATE QCustomPlotQt6::QCustomPlotQt6 tw_deploy tw_graph tw_search)
set_target_properties(tw_ui PROPERTIES AUTOMOC ON AUTORCC ON)
target_compile_definitions(tw_ui PRIVATE QCUSTOMPLOT_USE_LIBRARY)
