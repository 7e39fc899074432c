tunewright_test(ui_views SOURCES test_views.cpp LIBRARIES tw_ui)
tunewright_test(ui_window SOURCES test_window.cpp LIBRARIES tw_ui tw_text_model PROGRAMS tunewright tunewright-cli)
