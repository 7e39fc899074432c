#pragma once

#include <string>

// Results are stored and ranked as costs: positive numbers of which less is better, such as the seconds of one call.
// A score is a cost as people read it, and all that shows a result asks its unit how.
namespace tw {

struct Score;
struct Task;

struct Unit {
    /// Such as "MB/s". A program's may be empty.
    std::string name;
    bool lessIsBetter = true;
    /// A value is the cost times this or, where more is better, this over the cost.
    double factor = 1;
    /// Whether the cost is seconds.
    bool ofTime = false;

    static Unit seconds() { return {"s", true, 1, true}; }
    static Unit gflops(double flop) { return {"GFLOPS", false, flop / 1e9, true}; }

    /// A value of zero or less has a positive cost too, in the right order.
    double valueOf(double cost) const;
    double costOf(double value) const;
    Score score(double cost) const;

    bool isTime() const { return ofTime && lessIsBetter; }
    /// The unit that was measured: seconds for every view of time, such as GFLOPS.
    Unit measured() const { return ofTime ? seconds() : *this; }
    /// For a time, the unit in which this cost has one to three digits. Any other stays as it is.
    Unit fitting(double cost) const;

    /// For an axis or a column: "GFLOPS", or "Time (µs)".
    std::string title() const;
    /// Words for sentences about it.
    const char* quantity() const { return isTime() ? "Time" : ofTime ? "Speed" : "Score"; }
    const char* better() const { return ofTime ? "faster" : "better"; }
    const char* best() const { return ofTime ? "fastest" : "best"; }

    bool operator==(const Unit&) const = default;
};

/// False for the ratio of two costs whose values differ in sign, or of which one is zero. It then only says which is
/// better.
bool isMeaningful(double speedup);

/// Three significant digits, without trailing zeros.
std::string shortNumber(double value);

/// The window passes its own, which follows the user's locale.
using NumberWording = std::string (*)(double);

struct Score {
    double value = 0;
    Unit unit;

    double cost() const { return unit.costOf(value); }
    /// Above 1 if this is the better one, whichever way the unit points.
    double speedupOver(const Score& other) const { return other.cost() / cost(); }
    /// Such as "41.2 µs" or "310 MB/s".
    std::string text(NumberWording number = shortNumber) const;
};

/// What a task's results are shown in: its program's own unit, or GFLOPS if its operations are counted, or seconds.
Unit unitOf(const Task& task);

/// What was measured and, if the task is shown in another unit, that too: "41.2 µs, 25 GFLOPS".
std::string resultText(const Task& task, double cost, NumberWording number = shortNumber);

/// For people: "3.21 ms", "45 s" or "2 min 05 s".
std::string durationText(double seconds);

} // namespace tw
