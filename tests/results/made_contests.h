#pragma once

#include "engine/study/study_writer.h"

#include <random>

// Runs with known true times, on a machine that drifts and spikes.
namespace tw::test {

struct MadeTask {
    Task task;
    /// The baseline first.
    std::vector<Config> configs;
};

class MadeContests {
public:
    explicit MadeContests(unsigned seed) : random_(seed) {}

    /// Tries some of the configs that these conditions have not seen. It may end with verdicts, or be cut off.
    void addRun(const std::filesystem::path& file, const WorkloadRecord& workload, const std::vector<MadeTask>& tasks,
                const RunConditions& conditions);

    /// Some configs tie, and each device has its own favourites.
    static double trueSeconds(const Task& task, const Config& config, const RunConditions& conditions);

    /// The least true time of the configs that a pairing has held, in any of the studies.
    double bestPaired(const Task& task, const RunConditions& conditions) const {
        return bestPaired_.at(keyOf(task, conditions));
    }

    bool chance(double probability) { return uniform() < probability; }

private:
    static std::string keyOf(const Task& task, const RunConditions& conditions);
    double uniform() { return static_cast<double>(random_()) / 4294967296.0; }
    void search(StudyWriter& study, const Run& run, const MadeTask& made);
    Pairing pairingOf(const Study& study, const Run& run, const Task& task, std::int64_t lastTrial);

    std::mt19937 random_;
    double slowness_ = 1;
    std::map<std::string, double> bestPaired_;
};

} // namespace tw::test
