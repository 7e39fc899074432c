// Walks a model's nodes, and gathers what stands in the way of compiling it.
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/compiler/program/lowering_rules.h"

#include <algorithm>

namespace tw::network {
namespace {

bool runsIn(ElementType type) {
    return bytesOf(type) != 0;
}

class Walk {
public:
    explicit Walk(const Model& model)
        : model_(model), graph_(model.graph), usage_(model), constants_(graph_, Constants::budgetForWeights),
          lowering_(graph_, constants_, &usage_), spoilt_(graph_.values.size()) {}

    std::vector<Blocker> run() {
        for (const NodeId id : usage_.running) {
            visit(id);
        }
        for (const ValueId id : graph_.outputs) {
            if (const Value& output = graph_.values[id]; !spoilt_[id] && !runsIn(output.type)) {
                block("Output", output.name, concat("output '", output.name, "' holds ", longNameOf(output.type)));
            }
        }
        if (blockers_.empty() && badInput_) {
            throw InputError(badInput_->code(), badInput_->message());
        }
        return blockers_;
    }

    Program finish() { return lowering_.finish(); }

private:
    void block(const std::string& op, const std::string& node, const std::string& reason) {
        const auto same = std::ranges::find(blockers_, op, &Blocker::op);
        ++(same != blockers_.end() ? *same : blockers_.emplace_back(Blocker{op, 0, node, reason})).count;
    }

    void visit(NodeId id) {
        const Node& node = graph_.nodes[id];
        const auto layer = usage_.layerAt.find(id);
        const Layer* called = layer != usage_.layerAt.end() ? &model_.layers[layer->second] : nullptr;
        const std::vector<ValueId> reads = called != nullptr ? called->reads() : valuesReadBy(node);
        const bool follows = std::ranges::any_of(reads, [&](ValueId read) { return spoilt_[read]; });
        bool lowered = false;
        const auto refuse = [&](const std::string& reason, bool isOwnFault) {
            if ((isOwnFault || !follows) && blockedOrigins_.insert(node.origin).second) {
                block(isKnownOperator(node) ? node.fileOp : node.op, node.name, reason);
            }
        };
        lowering_.begin(id);
        try {
            requireOperator(node);
            requireTypes(node, reads);
            called != nullptr ? lowerLayer(lowering_, model_.layers, layer->second) : lowerNode(node);
            lowered = true;
        } catch (const Unsupported& problem) {
            refuse(concat(describe(node), " ", problem.what()), true);
        } catch (const NotFixed& problem) {
            refuse(concat(describe(node), " ", problem.what()), true);
        } catch (const NotKnown& problem) {
            refuse(problem.what(), false);
        } catch (const InputError& error) {
            badInput_ = badInput_.value_or(error);
        }
        // The walk goes on after a failure, to name the other nodes that fail by themselves.
        for (const ValueId output : node.outputs) {
            if (output == none) {
                continue;
            }
            spoilt_[output] = follows || !lowered;
            if (const Value& value = graph_.values[output]; !lowering_.hasValue(output) && value.shape) {
                lowering_.setValue(output, {0, *value.shape});
            }
        }
    }

    void requireOperator(const Node& node) const {
        if (!isKnownOperator(node)) {
            throw Unsupported(node.op == node.fileOp ? "is not a supported operator" : "is not a standard operator");
        }
        const std::string& whyUnknown = graph_.values[node.outputs.front()].whyUnknown;
        if (ruleFor(node) != nullptr && !loweringRules().contains(node.op)) {
            const std::string own = describe(node) + ' ';
            throw Unsupported(node.op == "If"               ? "has a condition that is known only when the model runs"
                              : whyUnknown.starts_with(own) ? whyUnknown.substr(own.size())
                                                            : "is not a supported operator");
        }
        if (!whyUnknown.empty()) {
            throw NotKnown(whyUnknown);
        }
    }

    /// Only where such a type first appears is it the cause.
    void requireTypes(const Node& node, std::vector<ValueId> values) const {
        values.push_back(node.outputs.front());
        for (const ValueId id : values) {
            const Value& value = graph_.values[id];
            if (!value.shape || !runsIn(value.type)) {
                throw NotKnown(value.shape ? concat(describe(node), " computes in ", longNameOf(value.type))
                                           : value.whyUnknown);
            }
        }
    }

    void lowerNode(const Node& node) {
        const auto isEmpty = [&](ValueId id) {
            return id == none || (graph_.values[id].shape && elementsOf(*graph_.values[id].shape) == 0);
        };
        if (std::ranges::all_of(node.outputs, isEmpty)) {
            return;
        }
        loweringRules().at(node.op)(lowering_);
        for (const ValueId output : node.outputs) {
            if (output != none && usage_.demands[output].needed && !lowering_.hasValue(output)) {
                throw Unsupported(concat("is not supported with its output '", graph_.values[output].name, "'"));
            }
        }
    }

    const Model& model_;
    const Graph& graph_;
    const Usage usage_;
    Constants constants_;
    Lowering lowering_;
    /// For each value, whether a node that failed lies on its way.
    std::vector<bool> spoilt_;
    std::vector<Blocker> blockers_;
    std::set<NodeId> blockedOrigins_;
    std::optional<InputError> badInput_;
};

} // namespace

const LoweringRules& loweringRules() {
    static const LoweringRules rules = [] {
        LoweringRules all;
        for (const auto some : {elementwiseRules, copyRules, generatorRules, indexingRules, reductionRules,
                                normalizationRules, orderingRules, windowRules, productRules, quantisationRules}) {
            all.merge(some());
        }
        return all;
    }();
    return rules;
}

std::vector<Blocker> blockersOf(const Model& model) {
    return Walk(model).run();
}

Message refusalOf(const Model& model, const std::vector<Blocker>& blockers) {
    const auto line = [](const Blocker& blocker) {
        return concat("\n  ", blocker.op, blocker.count > 1 ? concat(", ", blocker.count, " nodes") : "", ": ",
                      blocker.reason, ".");
    };
    const Message tasks("\nIts tasks can still be tuned, and exported with ",
                        Remedy{Remedy::OptionValue, {"format", "library"}}, ".");
    return {model.graph.path,
            " (opset ",
            model.graph.opset,
            ") cannot be exported whole:",
            join(blockers, "", line),
            "\nA part without these nodes can be: onnx.utils.extract_model cuts one out by its inputs and outputs.",
            model.layers.empty() ? Message() : tasks};
}

Program lower(const Model& model) {
    Walk walk(model);
    if (const std::vector<Blocker> blockers = walk.run(); !blockers.empty()) {
        throw InputError("unsupported_model", refusalOf(model, blockers));
    }
    return walk.finish();
}

} // namespace tw::network
