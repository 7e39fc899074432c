#pragma once

#include "engine/compiler/graph/graph.h"

#include <unordered_map>

namespace tw::graph {

/// Computes a graph's constants when they are asked for, and keeps them for as long as it lives.
class Constants {
public:
    /// Budgets, in elements read and written. Shapes depend on a few small tensors; a layer's weights can be large.
    static constexpr std::int64_t budgetForShapes = std::int64_t{1} << 24;
    static constexpr std::int64_t budgetForWeights = std::int64_t{1} << 32;

    Constants(const Graph& graph, std::int64_t budget) : graph_(graph), budget_(budget) {}

    /// Throws InputError if the value is no constant, is not in its file, cannot be computed, or exceeds the budget.
    const Tensor& get(ValueId id);
    /// For work on that value. Throws InputError.
    void spend(std::int64_t elements, ValueId id);

private:
    std::vector<ValueId> missingFor(ValueId id);
    void compute(ValueId id);

    const Graph& graph_;
    std::int64_t budget_;
    std::unordered_map<ValueId, Tensor> known_;
};

/// The inputs whose values a node's outputs depend on. Shape, for one, reads none.
std::vector<ValueId> valuesReadBy(const Node& node);

} // namespace tw::graph
