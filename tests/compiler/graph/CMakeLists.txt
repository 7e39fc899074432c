# Test models are written in ONNX's text format, which libonnx parses.
tunewright_library(text_model SOURCES text_model.cpp PUBLIC tw_compiler Qt6::Core PRIVATE ONNX::onnx protobuf::libprotobuf)

foreach(topic files fusion shapes sizes)
    tunewright_test(model_${topic} SOURCES test_model_${topic}.cpp LIBRARIES tw_text_model)
endforeach()
tunewright_test(model_values SOURCES test_model_values.cpp LIBRARIES tw_text_model tw_runner)
