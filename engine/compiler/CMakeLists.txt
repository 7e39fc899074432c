# Only ONNX's schema is used: the shape inference of an installed libonnx stops at operators newer than itself.
find_package(Protobuf CONFIG QUIET GLOBAL)
if(NOT TARGET protobuf::libprotobuf)
    find_package(Protobuf REQUIRED GLOBAL)
endif()
find_package(ONNX REQUIRED GLOBAL)
# Older releases export their targets without a namespace.
if(NOT TARGET ONNX::onnx_proto)
    add_library(ONNX::onnx ALIAS onnx)
    add_library(ONNX::onnx_proto ALIAS onnx_proto)
endif()

tunewright_library(compiler PUBLIC tw_trial PRIVATE ONNX::onnx_proto protobuf::libprotobuf)
