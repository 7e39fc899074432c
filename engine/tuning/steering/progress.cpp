#include "engine/tuning/steering/progress.h"

#include <algorithm>
#include <array>

namespace tw {

std::string_view nameOf(Activity activity) {
    constexpr std::array names = {"starting",  "searching",        "verifying",           "waiting",     "paused",
                                  "disk_full", "waiting_for_save", "choosing_precisions", "timing_model"};
    return names.at(static_cast<std::size_t>(activity));
}

std::optional<std::int64_t> Progress::trialLimit() const {
    if (!budget.trialsPerTask) {
        return budget.trials;
    }
    // As a double, since a damaged study's limit may be any number.
    const double all =
        std::clamp(static_cast<double>(*budget.trialsPerTask) * static_cast<double>(tasks.size()), 0.0, 1e18);
    return std::min(static_cast<std::int64_t>(all), budget.trials.value_or(INT64_MAX));
}

double TrialRate::after(double seconds, std::int64_t trials) {
    constexpr double windowSeconds = 5;
    counts_.emplace_back(seconds, trials);
    while (counts_.size() > 2 && seconds - counts_[1].first >= windowSeconds) {
        counts_.pop_front();
    }
    const auto [then, trialsThen] = counts_.front();
    return seconds > then ? static_cast<double>(trials - trialsThen) / (seconds - then) : 0;
}

} // namespace tw
