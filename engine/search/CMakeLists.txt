# XGBoost's CMake package aborts where its command-line program is not installed.
find_path(XGBOOST_INCLUDE_DIR xgboost/c_api.h REQUIRED)
find_library(XGBOOST_LIBRARY xgboost REQUIRED)

tunewright_library(search PUBLIC tw_trial PRIVATE ${XGBOOST_LIBRARY})
target_include_directories(tw_search SYSTEM PRIVATE ${XGBOOST_INCLUDE_DIR})

if(NOT MSVC)
    # Fused multiply-adds round differently, and a seed must mean the same search on every CPU.
    target_compile_options(tw_search PRIVATE -ffp-contract=off)
    # GCC vectorises these loops only at -O3.
    set_source_files_properties(gaussian_process.cpp PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3>")
endif()
