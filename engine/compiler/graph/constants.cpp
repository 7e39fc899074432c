#include "engine/compiler/graph/constants.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/compiler/program/folding.h"

#include <algorithm>
#include <set>

namespace tw::graph {
namespace {

[[noreturn]] void refuse(const Value& value, const std::string& why) {
    throw InputError("bad_weights", concat("Tensor '", value.name, "' ", why, "."));
}

} // namespace

std::vector<ValueId> valuesReadBy(const Node& node) {
    if (node.op == "Shape" || node.op == "Size" || node.op == "EyeLike") {
        return {};
    }
    return node.op == "CastLike" && node.input(0) != none ? std::vector{node.input(0)} : node.reads();
}

const Tensor& Constants::get(ValueId id) {
    if (!known_.contains(id)) {
        for (const ValueId needed : missingFor(id)) {
            compute(needed);
        }
    }
    return known_.at(id);
}

void Constants::spend(std::int64_t elements, ValueId id) {
    if (elements > budget_) {
        refuse(graph_.values[id], "is too large to compute; store it in the model as an initializer");
    }
    budget_ -= elements;
}

/// In an order in which they can be computed. A loop, because a chain of nodes can be deeper than the stack.
std::vector<ValueId> Constants::missingFor(ValueId id) {
    constexpr std::int64_t costOfVisit = 16;
    std::vector<ValueId> missing = {id};
    std::set<ValueId> seen = {id};
    std::int64_t elements = 0;
    for (std::size_t next = 0; next < missing.size(); ++next) {
        const Value& value = graph_.values[missing[next]];
        spend(costOfVisit, id);
        if (!value.constant || !value.shape) {
            refuse(value, "is known only when the model runs; export the model with it as an initializer");
        }
        elements = std::min(elements + elementsOf(*value.shape).most(), maxElements);
        if (value.stored) {
            continue;
        }
        for (const ValueId input : valuesReadBy(graph_.nodes[value.producer])) {
            spend(1, id);
            if (!known_.contains(input) && seen.insert(input).second) {
                missing.push_back(input);
            }
        }
    }
    spend(elements, id);
    std::sort(missing.begin(), missing.end(), [this](ValueId left, ValueId right) {
        return graph_.values[left].producer < graph_.values[right].producer;
    });
    return missing;
}

void Constants::compute(ValueId id) {
    const Value& value = graph_.values[id];
    if (known_.contains(id)) {
        return;
    }
    if (value.stored) {
        known_.emplace(id, load(*value.stored, graph_.path));
        return;
    }
    try {
        for (auto& [output, contents] : network::fold(graph_, value.producer, *this)) {
            known_.emplace(output, std::move(contents.tensor));
        }
    } catch (const NotKnown& problem) {
        refuse(value, concat("cannot be computed: ", problem.what()));
    }
}

} // namespace tw::graph
