#include "engine/base/text.h"
#include "engine/compiler/graph/passes.h"

#include <algorithm>
#include <functional>

namespace tw::graph {
namespace {

void noteNewerOpset(Model& model) {
    constexpr std::int64_t newestOpset = 29;
    if (model.graph.opset > newestOpset) {
        model.notices.push_back(concat("The model uses opset ", model.graph.opset,
                                       "; its operators are read as they are defined in opset ", newestOpset, "."));
    }
}

void noteUnreadableWeights(Model& model) {
    for (const Value& value : model.graph.values) {
        if (!value.stored || !value.stored->isReadable()) {
            continue;
        }
        if (const auto problem = problemWith(*value.stored, model.graph.path)) {
            model.notices.push_back(concat(*problem, " Tuning does not need the weights."));
            model.lacksWeights = true;
            return;
        }
    }
}

/// Tells of the layers whose reasons start so. `words` takes the first one's node and reason.
void noteLayers(Model& model, std::string_view start,
                const std::function<std::string(const Node&, const std::string&)>& words) {
    const auto starts = [&](const std::string& reason) { return reason.starts_with(start); };
    if (const auto first = std::ranges::find_if(model.reasons, starts); first != model.reasons.end()) {
        const auto count = std::ranges::count_if(model.reasons, starts);
        model.notices.push_back(concat(countText(count, "layer"), count == 1 ? " is " : " are ",
                                       words(model.graph.nodes[first - model.reasons.begin()], *first),
                                       first->ends_with('.') ? "" : "."));
    }
}

void noteOpenSizes(Model& model) {
    if (std::ranges::any_of(model.layers, [](const Layer& layer) { return kernelsOf(layer).size() > 1; })) {
        model.notices.emplace_back("With open sizes a layer is tuned at up to four of them, so totals over the tasks "
                                   "are not those of one call; evaluate the model for its time.");
    }
}

} // namespace

void noteObstacles(Model& model) {
    noteNewerOpset(model);
    noteUnreadableWeights(model);
    noteLayers(model, "shape unknown",
               [](const Node&, const std::string& reason) { return "not tuned, with " + reason; });
    noteLayers(model, "runs as plain loops", [](const Node& node, const std::string& reason) {
        return concat("slow, and left out of the FLOP total: ", describe(node), " ", reason);
    });
    noteOpenSizes(model);
}

} // namespace tw::graph
