tunewright_test(ui_views SOURCES test_views.cpp LIBRARIES tw_ui)
tunewright_test(ui_remedies SOURCES test_remedies.cpp LIBRARIES tw_ui)
foreach(name window steering)
    tunewright_test(ui_${name} SOURCES test_${name}.cpp window_driver.h LIBRARIES tw_ui tw_text_model
        PROGRAMS tunewright tunewright-cli)
endforeach()

add_executable(tunewright-screenshots EXCLUDE_FROM_ALL screenshots.cpp)
target_link_libraries(tunewright-screenshots PRIVATE tw_ui Qt6::Test)
add_dependencies(tunewright-screenshots tunewright)
