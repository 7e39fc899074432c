#include "engine/compiler/onnx/onnx_functions.h"

#include "engine/base/text.h"
#include "engine/compiler/onnx/onnx_branches.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include <array>
#include <map>

namespace tw::graph {
namespace {

// Fields that are newer than the oldest schema that we build with, by their numbers.
constexpr int overloadOfNode = 8;
constexpr int overloadOfFunction = 13;
constexpr int defaultsOfFunction = 11;

std::vector<std::string> bytesInField(const google::protobuf::MessageLite& message, int number) {
    using Wire = google::protobuf::internal::WireFormatLite;
    const std::string bytes = message.SerializeAsString();
    google::protobuf::io::CodedInputStream input(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                                 static_cast<int>(bytes.size()));
    std::vector<std::string> found;
    for (bool sound = true; sound;) {
        const std::uint32_t tag = input.ReadTag();
        const bool wanted = tag == Wire::MakeTag(number, Wire::WIRETYPE_LENGTH_DELIMITED);
        sound = wanted ? Wire::ReadBytes(&input, &found.emplace_back()) : tag != 0 && Wire::SkipField(&input, tag);
    }
    return found;
}

using GivenAttributes = std::map<std::string, onnx::AttributeProto>;

/// An attribute that refers to one that the call lacks is left out.
void bindAttributes(onnx::GraphProto& body, const GivenAttributes& given) {
    for (onnx::NodeProto& node : *body.mutable_node()) {
        for (int index = node.attribute_size(); index-- > 0;) {
            onnx::AttributeProto& attribute = *node.mutable_attribute(index);
            const std::string name = attribute.name();
            if (attribute.ref_attr_name().empty()) {
                if (attribute.has_g()) {
                    bindAttributes(*attribute.mutable_g(), given);
                }
            } else if (const auto found = given.find(attribute.ref_attr_name()); found != given.end()) {
                attribute = found->second;
                attribute.set_name(name);
            } else {
                node.mutable_attribute()->DeleteSubrange(index, 1);
            }
        }
    }
}

class Inliner {
public:
    explicit Inliner(const onnx::ModelProto& model) {
        for (const onnx::FunctionProto& function : model.functions()) {
            functions_[{function.domain(), function.name(), join(bytesInField(function, overloadOfFunction), "")}] =
                &function;
        }
    }

    bool inlineInto(onnx::GraphProto& graph, int depth = 0) {
        constexpr int deepest = 100;
        constexpr std::size_t mostBytes = std::size_t{1} << 28;
        google::protobuf::RepeatedPtrField<onnx::NodeProto> nodes;
        nodes.Swap(graph.mutable_node());
        for (onnx::NodeProto& node : nodes) {
            const auto found =
                functions_.find({node.domain(), node.op_type(), join(bytesInField(node, overloadOfNode), "")});
            if (found == functions_.end()) {
                for (onnx::AttributeProto& attribute : *node.mutable_attribute()) {
                    if (attribute.has_g() && (depth > deepest || !inlineInto(*attribute.mutable_g(), depth + 1))) {
                        return false;
                    }
                }
                graph.add_node()->Swap(&node);
                continue;
            }
            onnx::GraphProto body = bodyOf(node, *found->second);
            // A node weighs far more in memory than in a file.
            bytes_ += body.ByteSizeLong() + std::size_t{256} * (1 + body.node_size());
            if (depth > deepest || bytes_ > mostBytes || !inlineInto(body, depth + 1)) {
                return false;
            }
            for (onnx::NodeProto& inner : *body.mutable_node()) {
                graph.add_node()->Swap(&inner);
            }
        }
        return true;
    }

private:
    onnx::GraphProto bodyOf(const onnx::NodeProto& call, const onnx::FunctionProto& function) {
        const std::string prefix = concat(function.name(), '#', ++calls_, '/');
        std::map<std::string, std::string> names = {{"", ""}};
        for (int index = 0; index < function.input_size(); ++index) {
            names[function.input(index)] = index < call.input_size() ? call.input(index) : "";
        }
        const auto rename = [&](std::string& name) { name = names.try_emplace(name, prefix + name).first->second; };
        onnx::GraphProto body;
        *body.mutable_node() = function.node();
        forEachName(body, rename);
        for (onnx::NodeProto& node : *body.mutable_node()) {
            node.set_name(node.name().empty() ? "" : prefix + node.name());
        }
        for (int index = 0; index < std::min(function.output_size(), call.output_size()); ++index) {
            onnx::NodeProto& identity = *body.add_node();
            identity.set_op_type("Identity");
            identity.add_input(function.output(index));
            rename(*identity.mutable_input(0));
            identity.add_output(call.output(index));
        }

        GivenAttributes given;
        for (const std::string& bytes : bytesInField(function, defaultsOfFunction)) {
            if (onnx::AttributeProto attribute; attribute.ParseFromString(bytes)) {
                given[attribute.name()] = attribute;
            }
        }
        for (const onnx::AttributeProto& attribute : call.attribute()) {
            given[attribute.name()] = attribute;
        }
        bindAttributes(body, given);
        return body;
    }

    /// By domain, name and overload.
    std::map<std::array<std::string, 3>, const onnx::FunctionProto*> functions_;
    int calls_ = 0;
    std::size_t bytes_ = 0;
};

} // namespace

bool inlineFunctions(onnx::ModelProto& model) {
    if (model.functions().empty()) {
        return true;
    }
    // A graph of nothing but calls need not name the standard opset. Its own comes last, and so counts.
    const auto own = model.opset_import();
    for (const onnx::FunctionProto& function : model.functions()) {
        model.mutable_opset_import()->MergeFrom(function.opset_import());
    }
    model.mutable_opset_import()->MergeFrom(own);
    return Inliner(model).inlineInto(*model.mutable_graph());
}

} // namespace tw::graph
