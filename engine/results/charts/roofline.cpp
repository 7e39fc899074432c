#include "engine/results/charts/roofline.h"

#include "engine/base/text.h"
#include "engine/results/charts/wording.h"
#include "engine/trial/trial.h"

#include <algorithm>

namespace tw::analysis {
namespace {

std::string labelOf(const std::string& name, double gflops, double intensity, const Roof& roof) {
    std::string label = concat(name, ": ", shortNumber(gflops), " GFLOPS at ", shortNumber(intensity), " FLOP/byte");
    if (roof.gflops) {
        const double limit = std::min(*roof.gflops, roof.gigabytesPerSecond.value_or(1e12) * intensity);
        label +=
            concat(", ", percent(gflops / limit), " of the ", limit < *roof.gflops ? "memory" : "compute", " roof");
    }
    return label;
}

void addRoof(Chart& chart, const Roof& roof) {
    const Range range = chart.xRange();
    const double ridge = roof.gigabytesPerSecond ? *roof.gflops / *roof.gigabytesPerSecond : range.low;
    chart.series.push_back({.name = concat("Peak, ", shortNumber(*roof.gflops), " GFLOPS"),
                            .style = Style::Line,
                            .ink = Ink::Text,
                            .points = {{ridge, *roof.gflops}, {2 * std::max(range.high, 2 * ridge), *roof.gflops}}});
    if (const auto bandwidth = roof.gigabytesPerSecond) {
        const double left = std::min(range.low, ridge / 4);
        chart.series.push_back({.name = concat("Memory, ", shortNumber(*bandwidth), " GB/s"),
                                .style = Style::Line,
                                .ink = Ink::Violet,
                                .points = {{left, left * *bandwidth}, {ridge, *roof.gflops}}});
    }
}

} // namespace

Roof roofOf(const std::vector<Run>& runs, const RunConditions& conditions) {
    Roof roof;
    for (const Run& run : runs) {
        if (run.conditions == conditions) {
            roof.gflops = std::max(roof.gflops, machineNumber(run, peakKey));
            roof.gigabytesPerSecond = std::max(roof.gigabytesPerSecond, machineNumber(run, bandwidthKey));
        }
    }
    return roof;
}

Chart rooflineChart(const std::vector<RooflineTask>& tasks, const Roof& roof) {
    Chart chart{.title = "Roofline", .x = {"Arithmetic intensity (FLOP/byte)", true}, .y = {"GFLOPS", true}};
    Series baselines{"Baseline", Style::Dots, Ink::Muted}, bests{"Best", Style::Rings};
    for (const RooflineTask& entry : tasks) {
        const auto add = [&](Series& series, std::optional<double> seconds, std::int64_t trial, const char* suffix) {
            if (const auto gflops = gflopsOf(entry.task.flop, seconds); gflops > 0 && entry.intensity) {
                series.points.push_back({*entry.intensity, *gflops, trial});
                series.labels.push_back(labelOf(entry.name + suffix, *gflops, *entry.intensity, roof));
            }
        };
        add(bests, entry.seconds, entry.trial, "");
        add(baselines, entry.baselineSeconds, entry.baselineTrial, ", baseline");
    }
    if (bests.points.empty()) {
        chart.emptyText = tasks.empty() ? "There are no timed trials to show."
                                        : "A roofline needs a task's count of operations and the sizes of its tensors, "
                                          "which a built-in operator has, and a kernel file with 'flop'. Imported "
                                          "results have neither a roof nor those sizes.";
        return chart;
    }
    chart.note = bests.points.size() == 1 ? bests.labels.front() + "." : "One ring for each task.";
    chart.note += roof.gflops ? " Data in cache and Winograd can beat the roof."
                              : " No run under these conditions measured the peak, so there is no roof.";
    chart.series = {baselines, bests};
    std::erase_if(chart.series, [](const Series& series) { return series.points.empty(); });
    if (roof.gflops) {
        addRoof(chart, roof);
    }
    return chart;
}

} // namespace tw::analysis
