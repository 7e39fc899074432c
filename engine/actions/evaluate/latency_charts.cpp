#include "engine/actions/evaluate/latency_charts.h"

#include "engine/base/text.h"
#include "engine/results/charts/wording.h"
#include "engine/trial/messages/model_messages.h"

#include <algorithm>
#include <numeric>

namespace tw::analysis {
namespace {

ChartPoint barOf(const Latency& latency, double row, const Unit& unit) {
    return {.x = unit.valueOf(latency.seconds), .y = row, .error = unit.valueOf(latency.error)};
}

} // namespace

std::string latencyText(const Latency& latency) {
    return concat(durationText(latency.seconds), " ± ", durationText(latency.error));
}

Chart latencyChart(const Evaluation& evaluation) {
    const Unit unit = Unit::seconds().fitting(evaluation.tuned.seconds);
    Chart chart{.title = "Latency of one pass",
                .note = concat("Medians of ", counted(evaluation.rounds, "round"),
                               " with 95% confidence intervals, on ", counted(evaluation.threads, "thread"), "."),
                .x = Axis{unit.title()}};
    const auto add = [&](const char* name, Ink ink, const Latency& latency) {
        const auto row = static_cast<double>(chart.y.categories.size());
        chart.y.categories.emplace_back(name);
        chart.series.push_back({.style = Style::Bars,
                                .ink = ink,
                                .points = {barOf(latency, row, unit)},
                                .labels = {durationText(latency.seconds)}});
    };
    if (evaluation.peer) {
        add(peerName, Ink::Violet, evaluation.peer->latency);
    }
    add("Baselines", Ink::Muted, evaluation.baseline);
    add("Tuned", Ink::Accent, evaluation.tuned);
    if (evaluation.estimatedSeconds) {
        add("Estimate", Ink::Teal, {*evaluation.estimatedSeconds});
        chart.note += " The estimate is a sum of parts.";
    }
    return chart;
}

std::vector<std::size_t> slowestLayers(const Evaluation& evaluation, std::size_t most) {
    std::vector<std::size_t> layers(evaluation.layers.size());
    std::iota(layers.begin(), layers.end(), 0);
    std::ranges::sort(layers, {},
                      [&](std::size_t layer) { return std::pair(-evaluation.layers[layer].tuned.seconds, layer); });
    layers.resize(std::min(layers.size(), most));
    return layers;
}

Chart layerChart(const Evaluation& evaluation, const std::vector<std::size_t>& layers) {
    Chart chart{.title = "The slowest layers", .barThickness = 0.38};
    if (layers.empty()) {
        chart.emptyText = "The model has no layers to time.";
        return chart;
    }
    const Unit unit = Unit::seconds().fitting(evaluation.layers[layers.front()].tuned.seconds);
    chart.x.title = unit.title();
    Series baselines{"Baseline", Style::Bars, Ink::Muted}, tuned{"Tuned", Style::Bars};
    for (const std::size_t position : layers) {
        const LayerTiming& layer = evaluation.layers[position];
        const auto row = static_cast<double>(chart.y.categories.size());
        chart.y.categories.push_back(layer.name.empty() ? layer.op : layer.name);
        baselines.points.push_back(barOf(layer.baseline, row - 0.2, unit));
        baselines.labels.push_back(durationText(layer.baseline.seconds));
        tuned.points.push_back(barOf(layer.tuned, row + 0.2, unit));
        tuned.labels.push_back(durationText(layer.tuned.seconds));
    }
    chart.series = {baselines, tuned};
    return chart;
}

} // namespace tw::analysis
