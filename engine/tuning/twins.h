#pragma once

#include "engine/study/study.h"
#include "engine/trial/messages/run_messages.h"

#include <map>
#include <set>

namespace tw {

/// A task's trials by their code and the right results that they were held to. Two that agree in both are the same
/// experiment, whatever their configs and whichever version of the sources they were built from, so one run serves
/// both.
class Twins {
public:
    struct Twin {
        TrialRecord record;

        /// What the device said of it.
        MeasureReply reply() const;
    };

    /// Takes in the trials of one version of the sources. The run's own comes last.
    void addVersion(const Study& study, const std::string& task, const RunConditions& conditions, bool isCurrent);

    /// Of a trial of this run. A failure is given the right results that are known.
    void learnRightResults(Outcome& outcome);
    void add(const Trial& trial);

    /// Nothing until a trial has shown what the right results are now. A timeout serves only if it ran into this limit
    /// or a higher one.
    std::optional<Twin> find(const Study& study, const Outcome& built, double limitSeconds) const;

    /// Whether a trial of the run's version only repeats another of them, which competes for both.
    bool isEcho(std::int64_t trial) const { return echoes_.contains(trial); }

private:
    std::string rightResults_;
    std::map<std::string, std::int64_t> trials_;
    /// Of the version that was added last.
    std::set<std::int64_t> version_;
    std::set<std::int64_t> echoes_;
};

} // namespace tw
