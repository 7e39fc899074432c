find_package(Threads REQUIRED)

# These two are pure functions, which other programs and tests use as well.
tunewright_library(verdict SOURCES verdict.cpp PRIVATE tw_task)
tunewright_library(reference SOURCES operands.cpp reference.cpp sums.cpp PUBLIC tw_task PRIVATE Threads::Threads)

tunewright_library(measure
    SOURCES arguments.cpp blind_spots.cpp buffer.cpp comparison.cpp kept_references.cpp kernel.cpp kernel_threads.cpp
        measuring_child.cpp memory_watch.cpp model_timing.cpp own_kernel_rig.cpp peak.cpp received_files.cpp referee.cpp
        sampling.cpp supervisor.cpp supervisor_line.cpp tensors.cpp term_sizes.cpp trial_watch.cpp workbench.cpp
        worker_setup.cpp
    PUBLIC tw_protocol PRIVATE tw_reference tw_verdict Threads::Threads)
