add_library(crashing-peer MODULE crashing_peer.c)
set_target_properties(crashing-peer PROPERTIES WINDOWS_EXPORT_ALL_SYMBOLS ON)
tunewright_test(peer SOURCES test_peer.cpp LIBRARIES tw_study tw_workers tw_text_model PROGRAMS tunewright-cli crashing-peer)
target_compile_definitions(test_peer PRIVATE CRASHING_PEER="$<TARGET_FILE:crashing-peer>")
tunewright_test(peer_window SOURCES test_peer_window.cpp ../../ui/window_driver.h
    LIBRARIES tw_ui tw_text_model PROGRAMS tunewright-cli)
