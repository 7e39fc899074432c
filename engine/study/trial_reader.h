#pragma once

#include "engine/results/trial_set.h"
#include "engine/study/trial_scan.h"

#include <limits>
#include <mutex>
#include <unordered_map>
#include <utility>

namespace tw {

/// The number that a fact of an imported trial holds, if it is one of the log's metrics.
std::optional<double> metricFrom(std::string_view name, std::string_view text);

/// Follows a study and packs its trials: each call reads only those that are new.
class TrialReader {
public:
    /// Packs only the trials of these tasks and, if conditions are given, of runs under them.
    explicit TrialReader(std::vector<Task> tasks, std::optional<RunConditions> conditions = {});

    /// Looks at so many trials at most. Returns about how many are still unread.
    std::int64_t readNews(const Study& study, std::int64_t most = std::numeric_limits<std::int64_t>::max());

    /// Reads the news, for a reader of one task. The set's leads are those under the given conditions. Several threads
    /// may call this at once.
    analysis::TrialSet readSet(const Study& study, const analysis::TrialPredicate& wanted = {},
                               const std::vector<RunConditions>& leadsUnder = {});

    /// Whether a trial that was read has failed since, on being repeated. It goes through them all.
    bool isOutdated(const Study& study) const;

    /// For trials that come from elsewhere. The facts of an imported one are its metrics.
    void add(const TrialColumns& trial, bool imported = false);
    void add(const Trial& trial);

    const PackedTrials& trials() const { return packed_; }

    /// Gives them up as a page, for PackedTrials::append().
    PackedTrials take() { return std::exchange(packed_, {}); }

private:
    struct TextHash : std::hash<std::string_view> {
        using is_transparent = void; // NOLINT(readability-identifier-naming): the standard library's name.
    };
    using Ids = std::unordered_map<std::string, std::uint32_t, TextHash, std::equal_to<>>;

    void addSetting(std::string_view member, TrialEntry& entry);
    void addMetric(std::string_view quotedName, std::string_view text, TrialEntry& entry);
    std::uint32_t addField(TrialField field);
    void noteField(int task, std::uint32_t field);
    std::uint32_t messageId(std::string_view message);

    std::vector<Task> tasks_;
    std::optional<RunConditions> conditions_;
    std::mutex mutex_;
    PackedTrials packed_;
    Ids taskIds_;
    /// By the stored text of a knob with its value, which is then parsed only once.
    Ids settingIds_;
    Ids messageIds_;
    /// Fields, by a knob's name and by the stored text of a metric's.
    Ids knobIds_;
    Ids metricIds_;
    std::uint32_t fieldCount_ = 0;
    /// For each setting.
    std::vector<bool> shortcuts_;
    std::vector<std::uint32_t> fieldsOfSettings_;
    /// For each task, which fields it has been seen with.
    std::vector<std::vector<bool>> fieldsSeen_;
    std::vector<int> trialsOfTasks_;
    TrialEntry previous_;
    double elapsed_ = 0;
    /// Of all trials that were looked at, packed or not.
    std::int64_t lastId_ = 0;
    std::int64_t failures_ = 0;
};

} // namespace tw
