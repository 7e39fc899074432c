// Walks a model's nodes, and gathers what stands in the way of compiling it.
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/compiler/program/lowering_rules.h"

#include <algorithm>

namespace tw::network {
namespace {

LoweringRule loweringRuleFor(const Node& node) {
    static const LoweringRules rules = [] {
        LoweringRules all = elementwiseRules();
        all.merge(copyRules());
        all.merge(reductionRules());
        all.merge(windowRules());
        return all;
    }();
    const auto found = rules.find(node.op);
    return found == rules.end() ? nullptr : found->second;
}

class Walk {
public:
    explicit Walk(const Model& model) : model_(model), graph_(model.graph), usage_(model), lowering_(model, usage_) {}

    Program run() {
        for (const NodeId id : usage_.running) {
            visit(id);
        }
        for (const ValueId id : graph_.outputs) {
            const Value& output = graph_.values[id];
            if ((output.constant || output.producer == none) && output.type != ElementType::F32) {
                refusals_.push_back(
                    concat("output '", output.name, "' holds ", longNameOf(output.type), ", not float32"));
            }
        }
        if (refusals_.empty() && !badInput_) {
            refusals_ = std::move(consequences_);
        }
        if (!refusals_.empty()) {
            throw InputError("unsupported_model",
                             {graph_.path, " (opset ", graph_.opset, ") cannot be compiled whole:\n  ",
                              join(refusals_, "\n  "), "\nIts tasks can still be tuned, and exported with ",
                              Remedy{Remedy::OptionValue, {"format", "library"}},
                              ". To compile the rest, cut these off the model, as with onnx.utils.extract_model."});
        }
        if (badInput_) {
            throw InputError(badInput_->code(), badInput_->message());
        }
        return lowering_.finish();
    }

private:
    void visit(NodeId id) {
        const Node& node = graph_.nodes[id];
        lowering_.begin(id);
        try {
            lowerNode(id);
        } catch (const Unsupported& problem) {
            refusals_.push_back(concat(describe(node), " ", problem.what()));
        } catch (const NotKnown& problem) {
            refusals_.emplace_back(problem.what());
        } catch (const InputError& error) {
            badInput_ = badInput_.value_or(error);
        }
        // The walk goes on after a failure, to name the other nodes that fail too.
        for (const ValueId output : node.outputs) {
            if (output != none && !lowering_.hasValue(output) && graph_.values[output].shape) {
                lowering_.setValue(output, {0, *graph_.values[output].shape});
            }
        }
    }

    void lowerNode(NodeId id) {
        const Node& node = graph_.nodes[id];
        if (const auto layer = usage_.layerAt.find(id); layer != usage_.layerAt.end()) {
            if (!followsFromAnother(graph_.nodes[model_.layers[layer->second].anchor])) {
                lowerLayer(lowering_, model_.layers[layer->second], layer->second);
            }
            return;
        }
        const LoweringRule rule = loweringRuleFor(node);
        if (!isCompiled(node)) {
            throw Unsupported(node.op == node.fileOp ? "is not a supported operator"
                                                     : concat("is ", node.op, ", which is not a standard operator"));
        }
        if (followsFromAnother(node)) {
            return;
        }
        if (rule == nullptr) {
            throw Unsupported(concat("has no kernel (", model_.reasons[id], ")"));
        }
        requireFloats(node);
        if (std::ranges::all_of(node.outputs, [&](ValueId output) { return isEmpty(output); })) {
            return;
        }
        rule(lowering_);
        for (const ValueId output : node.outputs) {
            if (output != none && usage_.demands[output].needed && !lowering_.hasValue(output)) {
                throw Unsupported(concat("is not supported with its output '", graph_.values[output].name, "'"));
            }
        }
    }

    /// Whether the node cannot be lowered because of an earlier one, which is then the one to name.
    bool followsFromAnother(const Node& node) {
        const bool follows = std::ranges::any_of(node.reads(), [&](ValueId id) {
            return !graph_.values[id].shape || graph_.values[id].type == ElementType::Unknown;
        });
        if (follows) {
            consequences_.push_back(concat(describe(node), " has an operand of unknown shape or type"));
        }
        return follows;
    }

    bool isEmpty(ValueId id) const {
        return id == none || (graph_.values[id].shape && elementsOf(*graph_.values[id].shape) == 0);
    }

    void requireFloats(const Node& node) const {
        const Value& result = graph_.values[node.outputs.front()];
        if (!result.whyUnknown.empty()) {
            throw NotKnown(result.whyUnknown);
        }
        if (result.type != ElementType::F32) {
            throw Unsupported(concat("computes in ", longNameOf(result.type), ", not float32"));
        }
        for (const ValueId id : valuesReadBy(node)) {
            const Value& input = graph_.values[id];
            if (!input.constant && input.type != ElementType::F32) {
                throw Unsupported(concat("reads '", input.name, "', which holds ", longNameOf(input.type),
                                         " and is known only when the model runs"));
            }
        }
    }

    const Model& model_;
    const Graph& graph_;
    const Usage usage_;
    Lowering lowering_;
    std::vector<std::string> refusals_;
    /// Nodes that would be fine if an earlier one were.
    std::vector<std::string> consequences_;
    std::optional<InputError> badInput_;
};

} // namespace

bool isCompiled(const Node& node) {
    return loweringRuleFor(node) != nullptr || node.op == "Conv" || node.op == "MatMul";
}

Program lower(const Model& model) {
    return Walk(model).run();
}

} // namespace tw::network
