#include "tests/compiler/graph/text_model.h"

#include <onnx/defs/parser.h>

#include <fstream>
#include <random>
#include <sstream>

namespace tw::test {
namespace {

std::optional<Tensor> seededTensor(const onnx::ValueInfoProto& input, std::mt19937& random) {
    Tensor tensor;
    for (const auto& dimension : input.type().tensor_type().shape().dim()) {
        tensor.shape.push_back(dimension.dim_value());
    }
    if (input.type().tensor_type().elem_type() != onnx::TensorProto::FLOAT || !graph::isSane(tensor.shape) ||
        graph::elementsOf(tensor.shape) > 1'000'000) {
        return std::nullopt;
    }
    std::uniform_real_distribution<float> values(input.name().starts_with('V') ? 0.5F : -1.0F, 1.0F);
    while (tensor.size() < tensor.elements()) {
        tensor.appendReal(values(random));
    }
    return tensor;
}

} // namespace

TextModel::TextModel(const std::string& graph, int opset)
    : path_(pathFromText(folder_.path().toStdString()) / pathFromText("modèle 模型.onnx")) {
    onnx::ModelProto model;
    const std::string text = concat("<ir_version: 8, opset_import: [\"\" : ", opset, "]> test ", graph);
    if (const auto status = onnx::OnnxParser::Parse(model, text.c_str()); !status.IsOK()) {
        throw std::logic_error(status.ErrorMessage());
    }
    std::mt19937 random(1);
    for (const onnx::ValueInfoProto& input : model.graph().input()) {
        const auto tensor = seededTensor(input, random);
        if (!tensor) {
            continue;
        }
        tensors_[input.name()] = *tensor;
        if (input.name().front() <= 'Z') {
            onnx::TensorProto& weight = *model.mutable_graph()->add_initializer();
            weight.set_name(input.name());
            weight.set_data_type(onnx::TensorProto::FLOAT);
            weight.mutable_dims()->Add(tensor->shape.begin(), tensor->shape.end());
            weight.set_raw_data(tensor->bytes);
        }
    }
    writeBytes(path_, model.SerializeAsString());
}

void TextModel::storeWeightsIn(const std::string& location, bool write) {
    onnx::ModelProto model;
    if (!model.ParseFromString(bytesOf(path_))) {
        throw std::logic_error("The test model cannot be read back.");
    }
    std::string bytes;
    for (onnx::TensorProto& weight : *model.mutable_graph()->mutable_initializer()) {
        if (!weight.has_raw_data()) {
            continue;
        }
        const std::map<std::string, std::string> entries = {
            {"location", location}, {"offset", concat(bytes.size())}, {"length", concat(weight.raw_data().size())}};
        for (const auto& [key, value] : entries) {
            onnx::StringStringEntryProto& entry = *weight.add_external_data();
            entry.set_key(key);
            entry.set_value(value);
        }
        bytes += weight.raw_data();
        weight.clear_raw_data();
        weight.set_data_location(onnx::TensorProto::EXTERNAL);
    }
    writeBytes(path_, model.SerializeAsString());
    if (write) {
        writeBytes(path_.parent_path() / pathFromText(location), bytes);
    }
}

std::string bytesOf(const std::filesystem::path& path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return bytes.str();
}

void writeBytes(const std::filesystem::path& path, const std::string& bytes) {
    // Some file systems flush to disk when a file is overwritten, which would slow the tests that do so often.
    std::filesystem::remove(path);
    std::ofstream(path, std::ios::binary) << bytes;
}

QString tasksText(const TaskList& list) {
    std::vector<std::string> parts;
    parts.reserve(list.tasks.size());
    for (const Task& task : list.tasks) {
        parts.push_back(task.count == 1 ? task.spec : concat(task.count, " x ", task.spec));
    }
    return QString::fromStdString(join(parts, "; "));
}

QString reasonOf(const TaskList& list, const std::string& node) {
    for (const SkippedNode& skipped : list.skipped) {
        if (skipped.node == node) {
            return QString::fromStdString(skipped.reason);
        }
    }
    return "not listed";
}

} // namespace tw::test
