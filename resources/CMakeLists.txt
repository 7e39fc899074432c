# The programs look for the bundled examples beside themselves.
configure_file(examples/resnet_mini.onnx ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/examples/resnet_mini.onnx COPYONLY)
foreach(file IN ITEMS blur/blur.c blur/blur.toml gemm/gemm.c gemm/gemm.toml pitfalls/pitfalls.c
                      pitfalls/pitfalls.toml transpose/transpose.cpp transpose/transpose.toml)
    configure_file(examples/${file} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/examples/${file} COPYONLY)
endforeach()
