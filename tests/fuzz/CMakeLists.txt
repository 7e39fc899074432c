tunewright_library(fuzz_targets
    SOURCES targets.cpp kernel_targets.cpp output_targets.cpp protocol_target.cpp typed_targets.cpp
    PUBLIC Qt6::Core PRIVATE tw_actions tw_llvm tw_proposal tw_runner)

tunewright_test(fuzz_inputs SOURCES test_fuzz_inputs.cpp LIBRARIES tw_fuzz_targets)
target_compile_definitions(test_fuzz_inputs PRIVATE FUZZ_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")

# Built only for libFuzzer, since the mutator needs reflection, which a "lite" build of ONNX lacks.
# It is declared in every build so that clang-tidy reads it.
add_library(fuzzer_entry OBJECT EXCLUDE_FROM_ALL fuzzer.cpp onnx_mutator.cpp)
target_link_libraries(fuzzer_entry PUBLIC tw_fuzz_targets ONNX::onnx_proto protobuf::libprotobuf)
if(TUNEWRIGHT_SANITIZERS MATCHES fuzzer)
    add_executable(fuzzer)
    target_link_libraries(fuzzer PRIVATE fuzzer_entry)
    target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
