tunewright_test(toolchains SOURCES test_build_functions.cpp LIBRARIES tw_llvm tw_workers
    PROGRAMS tunewright-builder)
tunewright_test(tool_formats SOURCES test_tool_formats.cpp LIBRARIES tw_toolchains)
