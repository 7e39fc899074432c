# Only ONNX's schema is used: the shape inference of an installed libonnx stops at operators newer than itself.
find_package(Protobuf CONFIG QUIET)
if(NOT TARGET protobuf::libprotobuf)
    find_package(Protobuf REQUIRED)
endif()
find_package(ONNX REQUIRED)
add_library(tw_onnx_schema INTERFACE)
target_link_libraries(tw_onnx_schema INTERFACE $<IF:$<TARGET_EXISTS:ONNX::onnx_proto>,ONNX::onnx_proto,onnx_proto>)

tunewright_library(graph
    SOURCES
        constants.cpp fold_arithmetic.cpp fold_movement.cpp fusion.cpp graph.cpp input_shapes.cpp layer.cpp
        layer_constants.cpp model.cpp model_options.cpp node_view.cpp onnx_file.cpp onnx_reader.cpp propagation.cpp
        shapes_arithmetic.cpp shapes_movement.cpp shapes_spatial.cpp split_gemm.cpp stored_tensor.cpp tensor.cpp
    PUBLIC tw_task
    PRIVATE tw_onnx_schema)
