#pragma once

#include <cstdint>
#include <optional>
#include <vector>

// Who leads a task. Nothing else in the product decides that.
namespace tw {

/// One measurement of a trial.
struct Timed {
    std::int64_t trial = 0;
    double seconds = 0;

    bool operator==(const Timed&) const = default;
};

/// Trials of one task, timed in turn for some rounds, so that a change in the machine's speed hits all alike.
struct Pairing {
    struct Entrant {
        std::int64_t trial = 0;
        bool baseline = false;
        /// For one call, in each round.
        std::vector<double> seconds;
    };

    std::int64_t run = 0;
    /// The task's latest trial at that moment.
    std::int64_t afterTrial = 0;
    std::vector<Entrant> entrants;
    /// The winner, if this was the timing of the finalists that ends a search.
    std::optional<std::int64_t> verdict;

    /// Null if the trial took no part.
    const Entrant* find(std::int64_t trial) const;
};

/// Whether a model, or a layer in it, is slower as tuned. A timing that noise has blurred overturns nothing.
bool isSlowerInPlace(const std::vector<double>& tuned, const std::vector<double>& baseline);

/// Of finalists that were timed in their places in a model. The leader has shown its gain alone, so it need not show it
/// again: it yields only to a baseline that is faster there, or to whoever beats it.
std::int64_t winnerInPlace(const Pairing& finalists, std::int64_t leader);

/// A leader, with the figures that are shown of it.
struct Lead {
    std::int64_t trial = 0;
    /// The median for one call.
    double seconds = 0;
    /// From the same pairing if it took part, or else the least that it was measured at. Nothing if it failed.
    std::optional<Timed> baseline;
    /// The run in which it took the lead or had its verdict, and the task's latest trial then.
    std::int64_t run = 0;
    std::int64_t afterTrial = 0;
    /// Whether the figures are a verdict's.
    bool verified = false;
    /// Of a verdict: half the width of the speedup's 95% confidence interval.
    double error = 0;

    std::optional<double> speedup() const {
        return baseline ? std::optional(baseline->seconds / seconds) : std::nullopt;
    }
    bool gained() const { return baseline && baseline->trial != trial; }
    bool operator==(const Lead&) const = default;
};

/// The contest of one task under one set of conditions. Feed it correct trials only, the oldest evidence first.
class Standing {
public:
    /// `baseline` is that trial's own measurement.
    explicit Standing(std::optional<Timed> baseline = {}) : baseline_(baseline) {}

    /// For results that came without pairings, such as an imported log's: the least time leads.
    void addUnpaired(Timed timed, std::int64_t run, bool isBaseline = false);

    /// The lead changes hands only if the pairing is no tie, or by a verdict.
    void add(const Pairing& pairing);

    /// Who would win if these were the finalists. A leader that ties with the baseline gives way to it, unless the
    /// timing was too noisy to deny a gain: then there is no verdict.
    std::optional<std::int64_t> verdictOn(const Pairing& finalists) const;

    /// Null before the first correct trial.
    const Lead* lead() const { return history_.empty() ? nullptr : &history_.back(); }

    /// Each change of the leader, and each verdict, oldest first.
    const std::vector<Lead>& history() const { return history_; }

    /// The rounds that the leader's time is the median of. Empty if it is the trial's own.
    const std::vector<double>& samples() const { return samples_; }

    bool hasPairing() const { return hasPairing_; }

private:
    const Pairing::Entrant& winnerOf(const Pairing& pairing) const;
    Lead leadOf(const Pairing::Entrant& winner, const Pairing& pairing) const;
    bool replacesLead(const Lead& next, const Pairing& pairing) const;

    std::optional<Timed> baseline_;
    std::vector<Lead> history_;
    std::vector<double> samples_;
    bool hasPairing_ = false;
    /// Whether the lead's figures were measured beside a rival.
    bool contested_ = false;
};

} // namespace tw
