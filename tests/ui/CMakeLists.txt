tunewright_test(ui_views SOURCES test_views.cpp LIBRARIES tw_ui)
foreach(name window steering)
    tunewright_test(ui_${name} SOURCES test_${name}.cpp window_driver.h LIBRARIES tw_ui tw_text_model
        PROGRAMS tunewright tunewright-cli)
endforeach()
