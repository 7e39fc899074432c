#include "engine/compiler/onnx/onnx_outputs.h"

#include "engine/compiler/onnx/onnx_branches.h"
#include "engine/compiler/onnx/onnx_file.h"

#include <array>

namespace tw::graph {
namespace {

onnx::ModelProto modelWithoutWeights(const std::filesystem::path& path) {
    onnx::ModelProto model;
    if (!model.ParseFromString(readOnnxFile(path).message)) {
        refuseAsNoModel(path);
    }
    return model;
}

void addWeightFiles(const onnx::GraphProto& graph, std::set<std::string>& files) {
    const auto add = [&](const onnx::TensorProto& tensor) {
        for (const onnx::StringStringEntryProto& entry : tensor.external_data()) {
            if (entry.key() == "location" && staysInFolder(entry.value())) {
                files.insert(entry.value());
            }
        }
    };
    for (const onnx::TensorProto& tensor : graph.initializer()) {
        add(tensor);
    }
    for (const onnx::NodeProto& node : graph.node()) {
        for (const onnx::AttributeProto& attribute : node.attribute()) {
            add(attribute.t());
            addWeightFiles(attribute.g(), files);
        }
    }
}

} // namespace

int onnxNumberOf(ElementType type) {
    using Proto = onnx::TensorProto;
    constexpr std::array numbers = {Proto::FLOAT, Proto::DOUBLE,  Proto::INT8,    Proto::INT16,  Proto::INT32,
                                    Proto::INT64, Proto::UINT8,   Proto::UINT16,  Proto::UINT32, Proto::UINT64,
                                    Proto::BOOL,  Proto::FLOAT16, Proto::BFLOAT16};
    return numbers.at(static_cast<std::size_t>(type));
}

std::set<std::string> weightFilesOf(const std::filesystem::path& model) {
    std::set<std::string> files;
    addWeightFiles(modelWithoutWeights(model).graph(), files);
    // The reader's rule for links holds here too, since these files may be sent to a device.
    std::erase_if(files, [&](const std::string& location) {
        return problemWith({TensorType{ElementType::U8}, location, FilePlace{location}}, model).has_value();
    });
    return files;
}

std::set<std::string> resultNamesOf(const std::filesystem::path& model) {
    std::set<std::string> names;
    const onnx::ModelProto proto = modelWithoutWeights(model);
    for (const onnx::NodeProto& node : proto.graph().node()) {
        names.insert(node.output().begin(), node.output().end());
    }
    return names;
}

// Protobuf merges a message that occurs twice, and joins its lists.
std::string furtherOutputs(const std::vector<std::pair<std::string, ElementType>>& outputs) {
    onnx::ModelProto addition;
    for (const auto& [name, type] : outputs) {
        onnx::ValueInfoProto& output = *addition.mutable_graph()->add_output();
        output.set_name(name);
        output.mutable_type()->mutable_tensor_type()->set_elem_type(onnxNumberOf(type));
    }
    return addition.SerializeAsString();
}

} // namespace tw::graph
