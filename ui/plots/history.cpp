#include "ui/plots/history.h"

#include "engine/base/text.h"
#include "engine/results/overall_gain.h"
#include "engine/trial/messages/model_messages.h"
#include "ui/models/all_tasks.h"

#include <algorithm>
#include <cmath>

namespace tw::ui {

using analysis::Dash;
using analysis::Ink;
using analysis::Quantity;
using analysis::Series;
using analysis::Style;

History::History(const StudyData* data, const Selection* selection, bool byTime, std::optional<bool> logarithmic)
    : data_(data), selection_(selection), task_(selection->task()), byTime_(byTime) {
    const bool all = task_ == Selection::none;
    references_.resize(all ? data->tasks().size() : 0);
    unit_ = all ? Unit{"Speedup", false} : unitOf(data->tasks()[task_].task);
    const char* time = data->isOfProgram() ? "Time of a run" : "Time of a call";
    chart_ = {.title = all ? "All tasks" : data->tasks()[task_].name.whole().toStdString(),
              .x = analysis::Axis{.quantity = byTime ? Quantity::Wait : Quantity::Count},
              .y = analysis::Axis{.title = unit_.isTime() ? time : unit_.title(),
                                  .logarithmic = logarithmic.value_or(analysis::axisOf(unit_).logarithmic),
                                  .quantity = unit_.isTime() ? Quantity::Time : Quantity::Number,
                                  .showsZero = all || unit_.ofTime},
              .series = {{"Trial"},
                         {.style = Style::Diamonds, .ink = Ink::Teal, .help = shortcutNote().toStdString()},
                         {.style = Style::Crosses, .ink = Ink::Failure}},
              .lanes = {"Failed"}};
    chart_.series[Trials].points.reserve(all ? data->trials().size() : data->tasks()[task_].trials.size());
    extend();
}

bool History::extend() {
    const int before = length_;
    const std::size_t end = std::min(seen_ + slice, data_->trials().size());
    if (task_ == Selection::none && findReferences(end)) {
        for (const Cloud cloud : {Trials, Shortcuts, Failures}) {
            chart_.series[cloud].points.clear();
        }
        extent_.reset();
        seen_ = 0;
        length_ = 0;
        extend();
        return true;
    }
    for (; seen_ < end; ++seen_) {
        if (const TrialEntry& trial = data_->trials()[seen_]; task_ == Selection::none || trial.task == task_) {
            add(trial);
        }
    }
    std::vector<Series>& series = chart_.series;
    const std::vector<Series> lines(series.begin() + Clouds, series.end());
    series.resize(Clouds);
    addLeaders();
    if (const std::optional<double> top = peak()) {
        series.push_back({.name = "Peak " + scoreText({*top, unit_}).toStdString(),
                          .style = Style::Level,
                          .ink = Ink::Violet,
                          .dash = Dash::DashDot,
                          .points = {{0, *top}},
                          .help = "The most that this device was measured to do, with these threads."});
    }
    fitAxes();
    chart_.emptyText = !series[Trials].points.empty() || !series[Shortcuts].points.empty() ? ""
                       : length_ == 0 ? "Each trial appears here as soon as it is measured."
                       : extent_      ? "No successful trial matches the filter."
                                      : "No trial has succeeded. Click a cross below to see why.";
    return length_ != before || !std::equal(lines.begin(), lines.end(), series.begin() + Clouds, series.end());
}

bool History::findReferences(std::size_t end) {
    bool replaced = false;
    // A first timing can be far off. The marks follow a later one, but not each small correction.
    constexpr double tolerance = 0.05;
    for (std::size_t task = 0; task < references_.size(); ++task) {
        const std::optional<Best>& best = data_->tasks()[task].best;
        if (const std::optional<double> seconds = best ? best->baselineSeconds() : std::nullopt;
            seconds && std::abs(*seconds - references_[task].seconds) > tolerance * std::abs(*seconds)) {
            replaced = replaced || references_[task].seconds > 0;
            references_[task] = {*seconds, true};
        }
    }
    for (const TrialEntry& trial : std::span(data_->trials()).subspan(seen_, end - seen_)) {
        Reference& reference = references_[trial.task];
        if (trial.seconds && !reference.isBaseline && (trial.baseline || reference.seconds == 0)) {
            replaced = replaced || reference.seconds > 0;
            reference = {*trial.seconds, trial.baseline};
        }
    }
    return replaced;
}

bool History::usesStandIn() const {
    return std::ranges::any_of(references_, [](const Reference& one) { return one.seconds > 0 && !one.isBaseline; });
}

void History::add(const TrialEntry& trial) {
    ++length_;
    lastX_ = byTime_ ? trial.elapsed : static_cast<double>(length_);
    double y = 0;
    if (trial.status != Status::Ok) {
        const auto lane = std::ranges::find(failureKinds_, trial.status) - failureKinds_.begin();
        if (lane == std::ssize(failureKinds_)) {
            failureKinds_.push_back(trial.status);
            chart_.lanes.resize(failureKinds_.size());
            chart_.lanes.back() = statusText(trial.status).toStdString();
        }
        y = static_cast<double>(lane);
    } else if (trial.seconds) {
        y = include(unit_.valueOf(*trial.seconds / (task_ == Selection::none ? references_[trial.task].seconds : 1)));
    } else {
        return;
    }
    const Cloud cloud = trial.status != Status::Ok ? Failures : trial.shortcut ? Shortcuts : Trials;
    if (cloud == Shortcuts && chart_.series[cloud].name.empty()) {
        chart_.series[cloud].name = "Fewer multiplies";
    }
    if (selection_->accepts(trial)) {
        chart_.series[cloud].points.push_back({lastX_, y, trial.id});
    }
}

double History::include(double y) {
    extent_ = extent_ ? analysis::Range{std::min(extent_->low, y), std::max(extent_->high, y)} : analysis::Range{y, y};
    return y;
}

std::optional<double> History::peak() const {
    const bool inGflops = unit_ != unit_.measured();
    return inGflops && data_->peak() && extent_ ? std::optional(data_->peak()->gflops) : std::nullopt;
}

std::vector<analysis::ChartPoint> History::leaderSteps() const {
    if (task_ == Selection::none) {
        return transformed(gainHistoryOf(data_->shares(), transformed(references_, &Reference::seconds),
                                         timesAddUp(*data_), data_->total().otherLayersSeconds),
                           [](const GainStep& step) { return analysis::ChartPoint{0, step.speedup, step.afterTrial}; });
    }
    return transformed(estimateHistoryOf({{1, data_->shares()[task_].standing}}), [this](const EstimateStep& step) {
        return analysis::ChartPoint{0, unit_.valueOf(step.seconds), step.afterTrial};
    });
}

void History::addLeaders() {
    const bool all = task_ == Selection::none;
    const std::span<const TaskEntry> tasks =
        std::span(data_->tasks()).subspan(all ? 0 : task_, all ? data_->tasks().size() : 1);
    Series best{.name = "Best so far",
                .style = Style::Steps,
                .help =
                    "The leader, as timed in turn with its rivals. A mark above it was lucky once, or ties with it."};
    for (const analysis::ChartPoint& step : leaderSteps()) {
        const int last = data_->indexUpTo(step.trial);
        const std::vector<int>& own = tasks.front().trials;
        const auto count = all ? last + 1 : std::ranges::upper_bound(own, last) - own.begin();
        if (count > 0) {
            const double x = byTime_ ? data_->trials()[last].elapsed : static_cast<double>(count);
            best.points.push_back({std::min(x, lastX_), include(step.y)});
        }
    }
    if (!best.points.empty()) {
        best.points.push_back({lastX_, best.points.back().y});
    }
    Series winners{.style = Style::Stars, .help = "What an export would hold now."};
    for (const TaskEntry& task : tasks) {
        winners.name = task.best ? "Winner" : winners.name;
        for (const Cloud cloud : {Trials, Shortcuts}) {
            if (const analysis::ChartPoint* mark = chart_.series[cloud].markOf(task.best ? task.best->trial.id : 0)) {
                winners.points.push_back(*mark);
            }
        }
    }
    chart_.series.insert(chart_.series.end(), {best, winners});
    const std::optional<double> baseline = all                  ? (extent_ ? std::optional(1.0) : std::nullopt)
                                           : tasks.front().best ? tasks.front().best->baselineSeconds()
                                                                : std::nullopt;
    if (baseline) {
        const double y = include(unit_.valueOf(*baseline));
        chart_.series.push_back(
            {usesStandIn() ? "Baseline or first trial" : "Baseline", Style::Level, Ink::Text, Dash::Dashed, {{0, y}}});
    }
    if (const Evaluation* whole = all && baseline ? data_->evaluation() : nullptr; whole != nullptr && whole->peer) {
        chart_.series.push_back({.name = peerName,
                                 .style = Style::Level,
                                 .ink = Ink::Violet,
                                 .dash = Dash::DashDot,
                                 .points = {{0, include(whole->baseline.seconds / whole->peer->latency.seconds)}},
                                 .help = "Its speed over that of the whole model with the baselines."});
    }
}

void History::fitAxes() {
    const double last = std::max(lastX_, byTime_ ? 2.0 : 10.0);
    chart_.x.range = {(byTime_ ? 0 : 1) - 0.025 * last, 1.025 * last};
    auto [low, high] = extent_.value_or(analysis::Range{1, task_ == Selection::none ? 2.0 : 100.0});
    // A peak that is further above the best trial than this would flatten the plot.
    constexpr double furthestPeak = 3;
    if (const double top = peak().value_or(0); top < furthestPeak * high) {
        high = std::max(high, top);
    }
    chart_.y.logarithmic = chart_.y.logarithmic && low > 0;
    chart_.y.range = chart_.y.logarithmic ? analysis::Range{low / 1.3, high * 1.3}
                     : chart_.y.showsZero ? analysis::Range{-0.02 * high, 1.07 * high}
                                          : analysis::spanning({low, high});
}

} // namespace tw::ui
