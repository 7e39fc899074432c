find_package(Threads REQUIRED)
tunewright_library(compiled_model SOURCES compiled_model.cpp
    PUBLIC tw_text_model tw_actions tw_runner tw_compiler tw_base
    PRIVATE tw_llvm Threads::Threads)
target_compile_definitions(tw_compiled_model PUBLIC MODELS="${CMAKE_CURRENT_SOURCE_DIR}/models")

tunewright_test(onnx_nodes SOURCES test_onnx_nodes.cpp LIBRARIES tw_compiled_model ONNX::onnx_proto protobuf::libprotobuf)
target_compile_definitions(test_onnx_nodes PRIVATE MANUAL="${PROJECT_SOURCE_DIR}/docs/reference/models.md")
tunewright_test(lowering SOURCES test_lowering.cpp random_graph.cpp random_sized_graph.cpp LIBRARIES tw_compiled_model)
tunewright_test(current_models SOURCES test_current_models.cpp LIBRARIES tw_compiled_model tw_llvm)
tunewright_test(attention SOURCES test_attention.cpp LIBRARIES tw_compiled_model)
tunewright_test(narrow_models SOURCES test_narrow_models.cpp LIBRARIES tw_compiled_model ONNX::onnx_proto protobuf::libprotobuf)
tunewright_test(open_sizes SOURCES test_open_sizes.cpp LIBRARIES tw_compiled_model)
tunewright_test(awkward_values SOURCES test_awkward_values.cpp LIBRARIES tw_compiled_model)
tunewright_test(output_error SOURCES test_output_error.cpp LIBRARIES tw_actions)
tunewright_test(whole_model SOURCES test_whole_model.cpp LIBRARIES tw_compiled_model tw_study PROGRAMS tunewright-cli)
target_compile_definitions(test_whole_model PRIVATE C_COMPILER="${TUNEWRIGHT_TEST_COMPILER}")
tunewright_test(sized_export SOURCES test_sized_export.cpp LIBRARIES tw_compiled_model PROGRAMS tunewright-cli)
target_compile_definitions(test_sized_export PRIVATE C_COMPILER="${TUNEWRIGHT_TEST_COMPILER}")
