#pragma once

#include "engine/tuning/run_context.h"

#include <deque>

namespace tw {

/// A run's contact with the outside: it takes controls from the study, and tells the front end and the study how
/// the run stands.
class RunReporter final : public RunObserver {
public:
    explicit RunReporter(RunContext& context);
    RunReporter(const RunReporter&) = delete;
    RunReporter& operator=(const RunReporter&) = delete;
    ~RunReporter() override;

    void look() override;
    void report() override;

    /// Reports, and has the study know of it at once.
    void publish();

private:
    void renewTotals();
    void renewRate();
    void renewDetails();

    RunContext& context_;
    /// On the bench's clock.
    double listenedAt_;
    double publishedAt_;
    Activity publishedActivity_ = Activity::Starting;
    /// Pairs of elapsed seconds and trials.
    std::deque<std::pair<double, std::int64_t>> counts_;
};

} // namespace tw
