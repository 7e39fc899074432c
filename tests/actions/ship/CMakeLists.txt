tunewright_test(shipping SOURCES test_shipping.cpp LIBRARIES tw_actions tw_text_model PROGRAMS tunewright-cli)
target_compile_definitions(test_shipping PRIVATE C_COMPILER="${TUNEWRIGHT_TEST_COMPILER}" CMAKE_PROGRAM="${CMAKE_COMMAND}")
tunewright_test(shipping_window SOURCES test_shipping_window.cpp ../../ui/window_driver.h LIBRARIES tw_ui tw_text_model
    export_fixture PROGRAMS tunewright-cli)
