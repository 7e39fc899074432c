#pragma once

#include "engine/search/tuner.h"
#include "engine/workloads/tunable.h"

#include <set>

namespace tw {

/// A task's tuner, under the user's steering. Space and tuner are made when first needed, so that a large model's first
/// trial does not wait for them.
class Proposer {
public:
    Proposer(const Tunable& tunable, std::string tuner, TunerOptions options)
        : tunable_(tunable), tunerName_(std::move(tuner)), options_(std::move(options)) {}

    /// With the values that were added, and with nothing left out.
    Space& space();
    Config baseline() { return space().configAt(space().baseline); }

    /// Fewer than asked for once the space is exhausted.
    std::vector<Config> propose(int count);
    /// Takes back a proposal that was not tried, to offer it again.
    void giveBack(const Config& config);
    /// Keeps a config that is being tried by hand out of the proposals.
    void reserve(const Config& config);
    /// A result for the tuner, in steady seconds; nothing for a failure.
    void observe(const Config& config, std::optional<double> seconds);
    /// Has the tuner try this early, if it is valid here.
    void suggest(const Config& config);
    /// Makes the tuner now, so that other tasks' tuners can learn from this one's results.
    void wake();

    /// From now on, proposes only configs of the edited space that have the pins' values, starting near `best`.
    /// Throws InputError, and changes nothing, if there is none.
    void steer(const Config& pins, const SpaceEdits& edits, const Config& best);
    const Config& pins() const { return pins_; }
    const SpaceEdits& edits() const { return edits_; }

    /// Whether the edited space has it, whatever the pins are.
    bool allows(const Config& config);
    bool searches(const Config& config) { return agreesWith(config, pins_) && (!edited_ || allows(config)); }

private:
    const Tunable& tunable_;
    std::string tunerName_;
    TunerOptions options_;
    std::optional<Space> space_;
    std::unique_ptr<Tuner> tuner_;
    std::vector<std::pair<Config, std::optional<double>>> unobserved_;
    /// All that a new tuner must hear of: results in their order, and what was proposed and has none yet.
    std::vector<std::pair<Point, std::optional<double>>> observed_;
    std::set<Point> outstanding_;
    /// The outstanding that nobody is trying.
    std::vector<Point> givenBack_;
    Config pins_;
    SpaceEdits edits_;
    /// Nothing without edits.
    std::optional<Space> edited_;
};

} // namespace tw
