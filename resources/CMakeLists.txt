# The programs look for the bundled example beside themselves.
configure_file(examples/resnet_mini.onnx ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/examples/resnet_mini.onnx COPYONLY)
