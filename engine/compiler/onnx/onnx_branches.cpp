#include "engine/compiler/onnx/onnx_branches.h"

#include <algorithm>

namespace tw::graph {
namespace {

/// The branches of different nodes may use the same names.
void prefixOwnNames(onnx::GraphProto& branch, const std::string& prefix) {
    std::set<std::string> own;
    for (const onnx::TensorProto& tensor : branch.initializer()) {
        own.insert(tensor.name());
    }
    for (const onnx::NodeProto& node : branch.node()) {
        own.insert(node.output().begin(), node.output().end());
    }
    own.erase("");
    forEachName(branch, [&](std::string& name) { name.insert(0, own.contains(name) ? prefix : ""); });
}

onnx::GraphProto* branchTaken(onnx::NodeProto& node, const Decisions& decisions) {
    if (node.op_type() != "If" || node.output().empty() || !decisions.contains(node.output(0))) {
        return nullptr;
    }
    const char* name = decisions.at(node.output(0)) ? "then_branch" : "else_branch";
    for (onnx::AttributeProto& attribute : *node.mutable_attribute()) {
        if (attribute.name() == name && attribute.g().output_size() == node.output_size()) {
            return attribute.mutable_g();
        }
    }
    return nullptr;
}

} // namespace

void forEachName(onnx::GraphProto& graph, const std::function<void(std::string&)>& visit) {
    for (onnx::TensorProto& tensor : *graph.mutable_initializer()) {
        visit(*tensor.mutable_name());
    }
    for (auto* infos : {graph.mutable_input(), graph.mutable_output(), graph.mutable_value_info()}) {
        for (onnx::ValueInfoProto& info : *infos) {
            visit(*info.mutable_name());
        }
    }
    for (onnx::NodeProto& node : *graph.mutable_node()) {
        std::for_each(node.mutable_input()->begin(), node.mutable_input()->end(), visit);
        std::for_each(node.mutable_output()->begin(), node.mutable_output()->end(), visit);
        for (onnx::AttributeProto& attribute : *node.mutable_attribute()) {
            if (attribute.has_g()) {
                forEachName(*attribute.mutable_g(), visit);
            }
        }
    }
}

void collectSubgraphReads(const onnx::NodeProto& node, std::set<std::string>& names) {
    for (const onnx::AttributeProto& attribute : node.attribute()) {
        for (const onnx::NodeProto& inner : attribute.g().node()) {
            names.insert(inner.input().begin(), inner.input().end());
            collectSubgraphReads(inner, names);
        }
        for (const onnx::ValueInfoProto& output : attribute.g().output()) {
            names.insert(output.name());
        }
    }
}

void inlineBranches(onnx::GraphProto& graph, const Decisions& decisions) {
    // New nodes go to the end, where this loop comes to them too; the reader sorts them.
    for (int index = 0; index < graph.node_size(); ++index) {
        onnx::NodeProto& node = *graph.mutable_node(index);
        onnx::GraphProto* branch = branchTaken(node, decisions);
        if (branch == nullptr) {
            continue;
        }
        const std::string name = node.name().empty() ? node.output(0) : node.name();
        prefixOwnNames(*branch, node.output(0) + "/");
        graph.mutable_node()->MergeFrom(branch->node());
        graph.mutable_initializer()->MergeFrom(branch->initializer());
        graph.mutable_value_info()->MergeFrom(branch->value_info());
        for (int output = 0; output < node.output_size(); ++output) {
            onnx::NodeProto& identity = *graph.add_node();
            identity.set_op_type("Identity");
            identity.add_input(branch->output(output).name());
            identity.add_output(node.output(output));
        }
        node.Clear();
        node.set_op_type("If");
        node.set_name(name);
    }
}

} // namespace tw::graph
