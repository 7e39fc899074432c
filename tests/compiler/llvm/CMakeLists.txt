add_library(random_kernel_cases STATIC random_cases.cpp)
target_link_libraries(random_kernel_cases PUBLIC tw_compiler)

tunewright_test(build SOURCES build_test.cpp LIBRARIES random_kernel_cases tw_llvm tw_base)
target_compile_definitions(test_build PRIVATE LLVM_TOOLS="$<TARGET_PROPERTY:tw_llvm,LLVM_TOOLS>")
tunewright_test(builder_jobs SOURCES builder_jobs_test.cpp LIBRARIES tw_workers PROGRAMS tunewright-builder)
tunewright_test(outline SOURCES outline_test.cpp LIBRARIES tw_llvm)
tunewright_test(mach_o SOURCES mach_o_test.cpp LIBRARIES tw_llvm)
tunewright_test(winograd_guard SOURCES winograd_guard_test.cpp hard_operands.cpp LIBRARIES tw_llvm tw_runner tw_base)

# Its caller guards buffers with mmap.
if(UNIX)
    add_executable(call_kernel call_kernel.c)
    target_link_libraries(call_kernel PRIVATE ${CMAKE_DL_LIBS})
    tunewright_test(kernel_property
        SOURCES kernel_property_test.cpp hard_operands.cpp integer_operands.cpp spelled_products.cpp
        LIBRARIES random_kernel_cases tw_llvm tw_runner tw_base
        PROGRAMS call_kernel)
    target_compile_definitions(test_kernel_property PRIVATE CALL_KERNEL="$<TARGET_FILE:call_kernel>")
endif()
