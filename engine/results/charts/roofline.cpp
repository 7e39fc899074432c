#include "engine/results/charts/roofline.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/results/charts/wording.h"
#include "engine/workloads/workload.h"

#include <algorithm>

namespace tw::analysis {
namespace {

void raiseTo(std::optional<double>& figure, const Run& run, const char* key) {
    figure = std::max(figure, machineNumber(run, key));
}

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
            raiseTo(roof.gflops, run, peakKey);
            raiseTo(roof.gigabytesPerSecond, run, bandwidthKey);
        }
    }
    return roof;
}

std::optional<double> intensityOf(const Task& task) {
    try {
        return workloadNamed(task.kind).intensityOf(task);
    } catch (const InputError&) {
        return std::nullopt;
    }
}

Chart rooflineChart(const std::vector<RooflineTask>& tasks, const Roof& roof) {
    Chart chart{.title = "Roofline", .x = {"Arithmetic intensity (FLOP/byte)", true}, .y = {"GFLOPS", true}};
    Series baselines{"Baseline", Style::Dots, Ink::Muted}, bests{"Best", Style::Rings};
    for (const RooflineTask& entry : tasks) {
        const std::optional<double> intensity = intensityOf(entry.task);
        const auto add = [&](Series& series, std::optional<double> seconds, std::int64_t trial, const char* suffix) {
            if (const auto gflops = gflopsOf(entry.task.flop, seconds); gflops > 0 && intensity) {
                series.points.push_back({*intensity, *gflops, trial});
                series.labels.push_back(labelOf(entry.name + suffix, *gflops, *intensity, roof));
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
