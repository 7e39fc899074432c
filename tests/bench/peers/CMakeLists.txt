find_package(Threads REQUIRED)
tunewright_benchmark(peers
    SOURCES main.cpp contest.cpp fma_peak.cpp library_side.cpp onednn_sides.cpp problem.cpp sgemm_sides.cpp
    LIBRARIES tw_trial dnnl openblas gomp Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(bench_peers SYSTEM PRIVATE ${TUNEWRIGHT_PEERS}/include)
target_link_directories(bench_peers PRIVATE ${TUNEWRIGHT_PEERS}/lib)
set_source_files_properties(fma_peak.cpp PROPERTIES COMPILE_OPTIONS "-march=native;-ffp-contract=fast")
