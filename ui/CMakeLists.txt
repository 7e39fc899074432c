find_package(QCustomPlotQt6 REQUIRED)

tunewright_library(ui
    SOURCES
        main_window.cpp window.qrc
        common/format.cpp common/theme.cpp common/widgets.cpp
        dialogs/export_dialog.cpp dialogs/fields.cpp dialogs/new_run_dialog.cpp dialogs/workload_field.cpp
        models/selection.cpp models/study_data.cpp models/trial_model.cpp models/workload_models.cpp
        panels/inspector.cpp panels/run_bar.cpp panels/start_page.cpp panels/study_page.cpp panels/trial_panel.cpp
        panels/workload_panel.cpp
        plots/history.cpp plots/history_plot.cpp plots/scatter.cpp
        session/background.cpp session/places.cpp session/run_status.cpp session/study_controller.cpp
        session/study_reader.cpp
    PUBLIC Qt6::Widgets tw_tuning tw_store tw_task
    PRIVATE QCustomPlotQt6::QCustomPlotQt6 tw_deploy tw_graph tw_search)
set_target_properties(tw_ui PROPERTIES AUTOMOC ON AUTORCC ON)
target_compile_definitions(tw_ui PRIVATE QCUSTOMPLOT_USE_LIBRARY)
