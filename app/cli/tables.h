#pragma once

#include "engine/results/best.h"
#include "engine/trial/gpu.h"

// Results as text for people.
namespace tw {
class Study;
}

namespace tw::cli {

class Table {
public:
    /// A heading that starts with '>' makes its column flush right.
    explicit Table(std::vector<std::string> headings) : rows_{std::move(headings)} {}

    void add(std::vector<std::string> cells) { rows_.push_back(std::move(cells)); }
    void removeColumn(const std::string& heading);
    std::string text() const;

private:
    std::vector<std::vector<std::string>> rows_;
};

/// "-" for nothing.
std::string timeText(std::optional<double> seconds);
/// A result in its task's unit: what was measured, and its speed if the task's operations are counted.
std::string measuredText(const Unit& unit, std::optional<double> cost);
std::string gflopsText(const Unit& unit, std::optional<double> cost, int decimals);

/// Such as "12.5%".
std::string shareText(double fraction);

/// Such as "1-12, 17", cut short if there are many.
std::string rangesText(const std::vector<std::int64_t>& ids);

std::string trialTable(const std::vector<Trial>& trials, const std::vector<Task>& tasks);

/// With each verdict and, for several tasks, their estimated sum.
std::string bestTable(const std::vector<Best>& bests, const std::vector<Task>& tasks, const Study& study);

/// A row of `devices`. `machine` is its key.
Json gpuJson(const Gpu& gpu, const std::string& machine = "local");

} // namespace tw::cli
