# The programs look for the bundled examples beside themselves.
configure_file(examples/resnet_mini.onnx ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/examples/resnet_mini.onnx COPYONLY)
file(GLOB kernels CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/examples examples/*/*.c* examples/*/*.toml
    examples/*/*.py examples/tunewright_serve.py)
foreach(file IN LISTS kernels)
    configure_file(examples/${file} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/examples/${file} COPYONLY)
endforeach()
