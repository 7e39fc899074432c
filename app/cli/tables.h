#pragma once

#include "engine/interchange/trial_table.h"
#include "engine/study/records.h"

// Results as text for people.
namespace tw::cli {

class Table {
public:
    /// A heading that starts with '>' makes its column flush right.
    explicit Table(std::vector<std::string> headings) : rows_{std::move(headings)} {}

    void add(std::vector<std::string> cells) { rows_.push_back(std::move(cells)); }
    std::string text() const;

private:
    std::vector<std::vector<std::string>> rows_;
};

/// "-" for nothing.
std::string fixedText(std::optional<double> value, int decimals);
std::string timeText(std::optional<double> seconds);

/// Such as "12.5%".
std::string shareText(double fraction);

/// Such as "1-12, 17", cut short if there are many.
std::string rangesText(const std::vector<std::int64_t>& ids);

std::string trialTable(const std::vector<TrialRow>& rows);

/// With each verdict and, for several tasks, their estimated sum.
std::string bestTable(const std::vector<Best>& bests, const std::vector<Task>& tasks, const std::vector<Run>& runs);

} // namespace tw::cli
