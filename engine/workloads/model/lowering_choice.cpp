#include "engine/workloads/model/lowering_choice.h"

#include "engine/base/error.h"
#include "engine/base/qt/file_hash.h"

#include <algorithm>
#include <set>

namespace tw {

std::vector<MixLayer> mixLayersOf(const graph::Model& model) {
    return transformed(model.layers, [&](const graph::Layer& layer) {
        std::vector<Precision> precisions = graph::lowerPrecisionsOf(model.graph, layer);
        precisions.insert(precisions.begin(), Precision::F32);
        return MixLayer{model.graph.nodes[layer.anchor].name,
                        transformed(precisions, [](Precision precision) { return Variant{precision}; })};
    });
}

bool areSameLayers(const std::vector<MixLayer>& one, const std::vector<MixLayer>& other) {
    return std::ranges::equal(one, other, [](const MixLayer& first, const MixLayer& second) {
        return first.name == second.name &&
               std::ranges::equal(first.variants, second.variants, {}, &Variant::precision, &Variant::precision);
    });
}

std::string externalWeightsHashOf(const graph::Graph& graph) {
    std::set<std::string> locations;
    for (const graph::Value& value : graph.values) {
        const auto* place = value.stored ? std::get_if<graph::FilePlace>(&value.stored->data) : nullptr;
        if (place != nullptr && !place->location.empty()) {
            locations.insert(place->location);
        }
    }
    const auto hashOf = [&](const std::string& location) {
        return fileHashOf(graph.path.parent_path() / pathFromText(location));
    };
    return locations.empty() ? "" : shortHash(join(locations, " ", hashOf));
}

PrecisionChoice choiceOfMix(const Precisions& precisions, const Calibration& calibration) {
    if (!lowersAny(precisions)) {
        return {};
    }
    PrecisionChoice choice{transformed(precisions, [](Precision precision) { return std::vector{precision}; }),
                           Calibration(precisions.size())};
    for (std::size_t layer = 0; layer < std::min(precisions.size(), calibration.size()); ++layer) {
        if (precisions[layer] == Precision::I8) {
            choice.ranges[layer] = calibration[layer];
        }
    }
    return choice;
}

std::size_t positionOfMix(const PrecisionSearch& search, std::int64_t number) {
    if (number < 1 || number > std::ssize(search.mixes)) {
        throw InputError("unknown_mix",
                         {"The study has no mix ", number, "; ", Remedy{Remedy::Listing, {"mixes"}}, " lists them."});
    }
    return static_cast<std::size_t>(number - 1);
}

} // namespace tw
