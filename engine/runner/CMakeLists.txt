tunewright_library(runner PUBLIC tw_trial)
if(NOT MSVC)
    set_source_files_properties(full_speed.cpp PROPERTIES
        COMPILE_OPTIONS "-O2;-ffp-contract=fast;-fno-sanitize=all" SKIP_PRECOMPILE_HEADERS ON)
endif()
