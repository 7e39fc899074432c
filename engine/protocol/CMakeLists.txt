tunewright_library(protocol
    SOURCES announcements.cpp blocking_worker.cpp bounded_log.cpp build_messages.cpp frame.cpp model_messages.cpp run_messages.cpp serve.cpp timing.cpp
    PUBLIC tw_task tw_platform)
