tunewright_test(ui_comfort SOURCES test_comfort.cpp ../window_driver.h LIBRARIES tw_ui tw_text_model
    PROGRAMS tunewright tunewright-cli)
