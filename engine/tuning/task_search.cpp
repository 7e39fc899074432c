#include "engine/tuning/task_search.h"

#include "engine/base/text.h"
#include "engine/compiler/families/schedule_space.h"
#include "engine/study/study.h"
#include "engine/trial/choices.h"
#include "engine/trial/facts.h"

#include <algorithm>
#include <iterator>

namespace tw {

TaskSearch::TaskSearch(Task task, const RunConditions& conditions, const TuningOptions& options,
                       TunerOptions tunerOptions)
    : task_(std::move(task)), conditions_(conditions), options_(options), tunerOptions_(std::move(tunerOptions)) {}

Tunable& TaskSearch::tunable() const {
    if (!tunable_) {
        tunable_ = workloadNamed(task_.kind).open({.source = task_.spec}, task_, conditions_);
    }
    return *tunable_;
}

Space& TaskSearch::space() {
    if (!space_) {
        space_ = tunable().space();
    }
    return *space_;
}

Config TaskSearch::baseline() {
    return space().configAt(space().baseline);
}

std::unique_ptr<Tuner> TaskSearch::tunerWith(const Config& pins) {
    const Candidate* leader = board.leader();
    std::unique_ptr<Tuner> tuner = makeTuner(
        options_.tuner, pinnedSpace(space(), pins, leader == nullptr ? Config() : leader->config), tunerOptions_);
    for (const Point& point : std::exchange(givenBack_, {})) {
        outstanding_.erase(point);
    }
    for (const auto& [config, seconds] : std::exchange(unobserved_, {})) {
        if (const auto point = space().pointOf(config)) {
            observed_.emplace_back(*point, seconds);
            outstanding_.erase(*point);
        }
    }
    tuner->reserve(space().baseline);
    for (const auto& [point, seconds] : observed_) {
        tuner->observe(point, seconds);
    }
    for (const Point& point : outstanding_) {
        tuner->reserve(point);
    }
    return tuner;
}

void TaskSearch::wakeTuner() {
    if (!tuner_) {
        tuner_ = tunerWith(pins_);
    }
}

void TaskSearch::pin(const Config& pins) {
    tuner_ = tunerWith(pins);
    pins_ = pins;
    // What failed alike may be just what is now pinned away.
    hopeless = false;
    failuresAlike_ = 0;
}

std::vector<Config> TaskSearch::propose(int count) {
    wakeTuner();
    const auto again = std::min<std::ptrdiff_t>(count, std::ssize(givenBack_));
    std::vector<Point> points(givenBack_.begin(), givenBack_.begin() + again);
    givenBack_.erase(givenBack_.begin(), givenBack_.begin() + again);
    if (again < count) {
        std::ranges::move(tuner_->propose(count - static_cast<int>(again)), std::back_inserter(points));
    }
    std::vector<Config> configs;
    for (const Point& point : points) {
        outstanding_.insert(point);
        configs.push_back(space().configAt(point));
    }
    return configs;
}

void TaskSearch::giveBack(const Config& config) {
    const auto point = space().pointOf(config);
    if (!point || !outstanding_.contains(*point)) {
        return;
    }
    if (agreesWith(config, pins_)) {
        givenBack_.push_back(*point);
    } else {
        outstanding_.erase(*point); // The tuner that comes when the pins change may propose it again.
    }
}

void TaskSearch::reserve(const Config& config) {
    if (const auto point = space().pointOf(config)) {
        outstanding_.insert(*point);
        std::erase(givenBack_, *point);
        if (tuner_) {
            tuner_->reserve(*point);
        }
    }
}

void TaskSearch::observe(const Config& config, std::optional<double> seconds) {
    if (!tuner_) {
        unobserved_.emplace_back(config, seconds);
    } else if (const auto point = space().pointOf(config)) {
        observed_.emplace_back(*point, seconds);
        outstanding_.erase(*point);
        tuner_->observe(*point, seconds);
    }
}

void TaskSearch::suggest(const Config& config) {
    const auto point = space().pointOf(config);
    if (point && space().isValid(*point) && *point != space().baseline) {
        std::vector<Point>& suggestions = space().suggestions;
        std::erase(suggestions, *point);
        suggestions.insert(suggestions.begin(), *point);
    }
}

void TaskSearch::count(const Trial& trial) {
    tried = true;
    lastTrial = std::max(lastTrial, trial.id);
    if (trial.seconds && trial.baseline) {
        baselineSeconds = trial.seconds;
    }
}

void TaskSearch::follow(Standing standing) {
    standing_ = std::move(standing);
    board.setLeader(standing_.lead() == nullptr ? 0 : standing_.lead()->trial);
}

std::optional<double> TaskSearch::bestSeconds() const {
    return standing_.lead() == nullptr ? std::nullopt : std::optional(standing_.lead()->seconds);
}

bool TaskSearch::isHopelessAfter(const Outcome& outcome) {
    constexpr int enoughFailures = 6;
    if (!factOf(outcome, noReferenceFact).empty() || (!outcome.ok() && !tunable().canCheck())) {
        hopeless = true;
        return true;
    }
    if (!firstFailure_) {
        firstFailure_ = outcome;
    }
    failuresDiffer_ = failuresDiffer_ || !failedAlike(outcome, *firstFailure_);
    hopeless = !bestSeconds() && !failuresDiffer_ && ++failuresAlike_ >= enoughFailures;
    return hopeless;
}

int warmStart(const Study& earlier, const RunConditions& conditions, TransferModel& model,
              std::vector<TaskSearch>& tasks) {
    std::vector<RunConditions> seen;
    int used = 0;
    for (const Run& run : earlier.runs()) {
        const RunConditions& then = run.conditions;
        if (then.target.isa != conditions.target.isa || then.generator != conditions.generator ||
            std::find(seen.begin(), seen.end(), then) != seen.end()) {
            continue;
        }
        seen.push_back(then);
        for (const Task& task : earlier.tasks()) {
            std::vector<Trial> trials;
            for (const TrialRecord& record : earlier.history(task.id, then)) {
                trials.push_back(record.trial);
                trials.back().seconds = record.steadySeconds();
            }
            if (trials.empty() || !task.isOperator()) {
                continue;
            }
            const Space space =
                scheduleSpace(parseOperator(task.spec), {then.target, then.threads, then.allowsWinograd()});
            used += model.addTrials(concat(earlier.path(), " ", run.id, " ", task.id), space, trials);
            const auto same = std::find_if(tasks.begin(), tasks.end(),
                                           [&](const TaskSearch& search) { return search.task().id == task.id; });
            if (const auto best = same == tasks.end() ? std::nullopt : earlier.best(task, then)) {
                same->suggest(best->trial.config);
            }
        }
    }
    return used;
}

} // namespace tw
