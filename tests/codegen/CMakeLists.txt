add_library(random_kernel_cases STATIC random_cases.cpp)
target_link_libraries(random_kernel_cases PUBLIC tw_schedule)

tunewright_test(build SOURCES build_test.cpp LIBRARIES random_kernel_cases tw_codegen tw_platform)
target_compile_definitions(test_build PRIVATE LLVM_TOOLS="$<TARGET_PROPERTY:tw_codegen,LLVM_TOOLS>")
tunewright_test(mach_o SOURCES mach_o_test.cpp LIBRARIES tw_codegen)
tunewright_test(winograd_guard SOURCES winograd_guard_test.cpp LIBRARIES tw_codegen tw_reference tw_platform)

# Its caller guards buffers with mmap.
if(UNIX)
    add_executable(call_kernel call_kernel.c)
    target_link_libraries(call_kernel PRIVATE ${CMAKE_DL_LIBS})
    tunewright_test(kernel_property
        SOURCES kernel_property_test.cpp hard_operands.cpp
        LIBRARIES random_kernel_cases tw_codegen tw_reference tw_platform
        PROGRAMS call_kernel)
    target_compile_definitions(test_kernel_property PRIVATE CALL_KERNEL="$<TARGET_FILE:call_kernel>")
endif()
