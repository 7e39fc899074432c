# Benchmarks are no part of the default build or the test suite. `--target benchmarks` builds them all.
add_custom_target(benchmarks)

function(tunewright_benchmark name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;PROGRAMS")
    add_executable(bench_${name} EXCLUDE_FROM_ALL ${arg_SOURCES})
    target_include_directories(bench_${name} PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_libraries(bench_${name} PRIVATE ${arg_LIBRARIES})
    if(arg_PROGRAMS)
        add_dependencies(bench_${name} ${arg_PROGRAMS})
    endif()
    add_dependencies(benchmarks bench_${name})
endfunction()

set(TUNEWRIGHT_PEERS "" CACHE PATH "A prefix with oneDNN 3 and OpenBLAS, for the benchmark that compares with them")
if(TUNEWRIGHT_PEERS AND EXISTS ${TUNEWRIGHT_PEERS}/include/dnnl.hpp)
    add_subdirectory(peers)
endif()

tunewright_benchmark(search_quality SOURCES search_quality.cpp LIBRARIES tw_interchange tw_search Qt6::Core)
tunewright_benchmark(pool_cost SOURCES pool_cost.cpp LIBRARIES tw_workers)
tunewright_benchmark(runner_cost SOURCES runner_cost.cpp LIBRARIES tw_workers tw_runner tw_trial tw_compiler
    PROGRAMS tunewright-builder tunewright-runner)
tunewright_benchmark(window_load SOURCES window_load.cpp LIBRARIES tw_ui
    PROGRAMS tunewright-cli tunewright-builder tunewright-runner)
tunewright_benchmark(analysis_load SOURCES analysis_load.cpp LIBRARIES tw_ui)
