#include "engine/interchange/own_tasks.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/interchange/log_reader.h"
#include "engine/study/database.h"
#include "engine/study/study.h"

#include <algorithm>
#include <set>

namespace tw {
namespace {

class Conversion {
public:
    void add(const Task& theirs, const std::optional<Operator>& counterpart) {
        if (!seen_.insert(theirs.id).second) {
            return;
        }
        if (!counterpart) {
            list_.skipped.push_back({theirs.id, theirs.spec.substr(0, theirs.spec.find(' ')),
                                     "not a conv2d, dense or batch_matmul whose shapes the log gives"});
            return;
        }
        // Several of TVM's templates may serve one layer, so a count cannot be had from a log.
        const Task task = taskFor(*counterpart);
        if (std::find(list_.tasks.begin(), list_.tasks.end(), task) == list_.tasks.end()) {
            list_.tasks.push_back(task);
        }
        otherTypes_ = otherTypes_ || theirs.spec.find(" float32[") != theirs.spec.find(' ');
    }

    TaskList finish(const std::filesystem::path& file) {
        if (list_.tasks.empty()) {
            throw InputError("no_tasks", concat("'", file,
                                                "' has no conv2d, dense or batch_matmul with known shapes, so "
                                                "it gives nothing to tune; import it to see its results."));
        }
        if (otherTypes_) {
            list_.notices.emplace_back("Some of the log's tasks are not float32; they are tuned as float32 here.");
        }
        return std::move(list_);
    }

private:
    TaskList list_;
    std::set<std::string> seen_;
    bool otherTypes_ = false;
};

class TaskCollector : public LogListener {
public:
    explicit TaskCollector(Conversion& conversion) : conversion_(conversion) {}

    void onRecord(const LogTask& task, LogRecord& /*record*/, std::string_view /*text*/) override {
        if (seen_.insert(&task).second) {
            conversion_.add(studyTaskOf(task), task.counterpart);
        }
    }

    void onDamage(const DamagedLine& damage) override { firstDamaged = damaged++ == 0 ? damage.line : firstDamaged; }

    std::int64_t damaged = 0;
    std::int64_t firstDamaged = 0;

private:
    Conversion& conversion_;
    std::set<const LogTask*> seen_;
};

TaskList tasksOfLog(const std::filesystem::path& file) {
    Conversion conversion;
    TaskCollector collector(conversion);
    LogReader reader(file, collector);
    while (reader.readSome()) {
    }
    reader.finish();
    TaskList list = conversion.finish(file);
    if (collector.damaged > 0) {
        list.notices.push_back(concat("Damaged lines were left out: ", collector.damaged, ", the first of them line ",
                                      collector.firstDamaged, "."));
    }
    return list;
}

TaskList tasksOfStudy(const Study& study) {
    Conversion conversion;
    Statement rows = study.database().query(
        "SELECT id, spec, counterpart FROM tasks LEFT JOIN imported_tasks ON task_id = id WHERE id IN (SELECT task_id "
        "FROM workload_tasks JOIN workloads w ON w.id = workload_id WHERE kind = 'import') ORDER BY tasks.rowid");
    while (rows.next()) {
        Task task;
        std::optional<std::string> counterpart;
        rows.readInto(task.id, task.spec, counterpart);
        conversion.add(task, counterpart ? std::optional(parseOperator(*counterpart)) : std::nullopt);
    }
    return conversion.finish(study.path());
}

} // namespace

bool hasImportedTasks(const std::filesystem::path& file) {
    if (!Study::isStudy(file)) {
        return isTuningLog(file);
    }
    const std::vector<Run> runs = Study(file).runs();
    return std::any_of(runs.begin(), runs.end(), [](const Run& run) { return run.conditions.imported(); });
}

TaskList ownTasksOf(const std::filesystem::path& file) {
    return Study::isStudy(file) ? tasksOfStudy(Study(file)) : tasksOfLog(file);
}

bool hasCounterparts(const Study& study) {
    return study.database().value<int>("SELECT 1 FROM imported_tasks").has_value();
}

} // namespace tw
