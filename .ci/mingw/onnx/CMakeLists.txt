# The two parts of ONNX that Tunewright uses: the schema, and for tests the parser of its text format.
cmake_minimum_required(VERSION 3.25)
project(ONNX CXX)
find_package(Protobuf CONFIG REQUIRED)

# The build machine's protoc, which is of the same release as the library.
execute_process(COMMAND protoc --cpp_out=. onnx/onnx-ml.proto WORKING_DIRECTORY ${ONNX_SOURCE} COMMAND_ERROR_IS_FATAL ANY)

add_library(onnx_proto STATIC ${ONNX_SOURCE}/onnx/onnx-ml.pb.cc)
target_compile_definitions(onnx_proto PUBLIC ONNX_NAMESPACE=onnx ONNX_ML=1)
target_include_directories(onnx_proto PUBLIC $<BUILD_INTERFACE:${ONNX_SOURCE}> $<INSTALL_INTERFACE:include>)
target_link_libraries(onnx_proto PUBLIC protobuf::libprotobuf)
add_library(onnx STATIC ${ONNX_SOURCE}/onnx/defs/parser.cc ${ONNX_SOURCE}/onnx/common/status.cc)
target_link_libraries(onnx PUBLIC onnx_proto)

install(TARGETS onnx onnx_proto EXPORT ONNXConfig)
install(EXPORT ONNXConfig NAMESPACE ONNX:: DESTINATION lib/cmake/ONNX)
install(DIRECTORY ${ONNX_SOURCE}/onnx TYPE INCLUDE FILES_MATCHING PATTERN *.h PATTERN backend EXCLUDE)
