#include "ui/plots/history.h"

#include <algorithm>

namespace tw::ui {

using analysis::Dash;
using analysis::Ink;
using analysis::Quantity;
using analysis::Series;
using analysis::Style;

History::History(const StudyData* data, const Selection* selection, bool byTime, std::optional<bool> logarithmic)
    : data_(data), selection_(selection), task_(selection->task()), byTime_(byTime) {
    const bool all = task_ == Selection::none;
    units_.reserve(data->tasks().size());
    for (const TaskEntry& task : data->tasks()) {
        units_.push_back(all && !data->countsFlop() ? unitOf(task.task).measured() : unitOf(task.task));
    }
    unit_ = !all ? units_[task_] : data->countsFlop() ? Unit::gflops(data->total().flop) : data->measuredUnit();
    chart_ = {.title = all ? "All tasks" : data->tasks()[task_].name.whole().toStdString(),
              .x = analysis::Axis{.quantity = byTime ? Quantity::Wait : Quantity::Count},
              .y = analysis::Axis{.title = unit_.isTime() ? "Time of a call" : unit_.name,
                                  .logarithmic = logarithmic.value_or(analysis::axisOf(unit_).logarithmic),
                                  .quantity = unit_.isTime() ? Quantity::Time : Quantity::Number},
              .series = {{"Trial"},
                         {.style = Style::Diamonds, .ink = Ink::Teal, .help = shortcutNote().toStdString()},
                         {.style = Style::Crosses, .ink = Ink::Failure}},
              .lanes = {"Failed"}};
    chart_.series[Trials].points.reserve(all ? data->trials().size() : data->tasks()[task_].trials.size());
    extend();
}

bool History::extend() {
    const int before = length_;
    for (; seen_ < data_->trials().size(); ++seen_) {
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
                       : length_ == 0 ? "Each kernel appears here as soon as it is timed."
                       : extent_      ? "No timed trial matches the filter."
                                      : "No trial has succeeded. Click a cross below to see why.";
    return length_ != before || !std::equal(lines.begin(), lines.end(), series.begin() + Clouds, series.end());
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
        y = include(units_[trial.task].valueOf(*trial.seconds));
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

void History::addLeaders() {
    const bool all = task_ == Selection::none;
    const std::span<const TaskEntry> tasks =
        std::span(data_->tasks()).subspan(all ? 0 : task_, all ? data_->tasks().size() : 1);
    const std::vector<Share> shares = all ? data_->shares() : std::vector<Share>{{1, data_->shares()[task_].standing}};
    Series best{.name = "Best so far",
                .style = Style::Steps,
                .help =
                    "The leader, as timed in turn with its rivals. A mark above it was lucky once, or ties with it."};
    for (const EstimateStep& step : estimateHistoryOf(shares)) {
        const int last = data_->indexUpTo(step.afterTrial);
        const std::vector<int>& own = tasks.front().trials;
        const auto count = all ? last + 1 : std::ranges::upper_bound(own, last) - own.begin();
        if (count > 0) {
            const double x = byTime_ ? data_->trials()[last].elapsed : static_cast<double>(count);
            best.points.push_back({std::min(x, lastX_), include(unit_.valueOf(step.seconds))});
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
    if (const std::optional<Estimate> now = estimateOf(shares); now && now->baselineSeconds) {
        const double y = include(unit_.valueOf(*now->baselineSeconds));
        chart_.series.push_back({"Baseline", Style::Level, Ink::Text, Dash::Dashed, {{0, y}}});
    }
}

void History::fitAxes() {
    const double last = std::max(lastX_, byTime_ ? 2.0 : 10.0);
    chart_.x.range = {(byTime_ ? 0 : 1) - 0.025 * last, 1.025 * last};
    auto [low, high] = extent_.value_or(analysis::Range{1, 100});
    // A peak that is further above the best trial than this would flatten the plot.
    constexpr double furthestPeak = 3;
    if (const double top = peak().value_or(0); top < furthestPeak * high) {
        high = std::max(high, top);
    }
    chart_.y.range =
        chart_.y.logarithmic ? analysis::Range{low / 1.3, high * 1.3} : analysis::Range{-0.02 * high, 1.07 * high};
}

} // namespace tw::ui
