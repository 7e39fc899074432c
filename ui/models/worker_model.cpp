#include "ui/models/worker_model.h"

#include <algorithm>

#include "engine/base/text.h"

namespace tw::ui {
namespace {

const std::map<std::string, QString>& jobNames() {
    static const std::map<std::string, QString> names{
        {"build", "Building"}, {"time", "Timing"}, {"control", "Checking drift"}, {"verify", "Verifying"}};
    return names;
}

} // namespace

QString workText(const std::string& work) {
    const auto known = jobNames().find(work);
    return known != jobNames().end() ? known->second : capitalised(qtText(work));
}

WorkerModel::WorkerModel(const StudyData* data, QObject* parent)
    : CellModel(
          {{"Worker"}, {"Doing"}, {"Busy", true, "Of the time in view"}, {"Timeline, with the latest on the right"}},
          parent),
      data_(data) {}

QString WorkerModel::doingText(const WorkerProgress& worker) const {
    const int task =
        data_->tasks().size() > 1 && jobNames().contains(worker.work) ? data_->indexOfTask(worker.task) : -1;
    return workText(worker.work) + (task < 0 ? QString() : ' ' + data_->tasks()[task].name.title);
}

std::vector<WorkerModel::Worker> WorkerModel::gather(double seconds) const {
    const LiveRun& live = data_->live();
    const double lastEnd = data_->spans().empty() ? 0 : data_->spans().back().endedAt;
    const double end = live.canBeSteered() ? std::max(live.updatedAt, lastEnd) : lastEnd;
    std::vector<Worker> workers;
    const auto workerNamed = [&workers](const std::string& name) -> Worker& {
        const auto found = std::ranges::find(workers, name, &Worker::name);
        return found != workers.end() ? *found : workers.emplace_back(Worker{name, noValue()});
    };
    const auto addJob = [&](const WorkerSpan& span) {
        const auto fractionAt = [&](double time) { return std::clamp(1 - (end - time) / seconds, 0.0, 1.0); };
        const Job job{fractionAt(span.startedAt), fractionAt(span.endedAt), span.work, span.failed};
        if (job.to > job.from) {
            Worker& worker = workerNamed(span.worker);
            worker.jobs.push_back(job);
            worker.busy += job.to - job.from;
        }
    };
    for (const WorkerProgress& worker : live.progress.workers) {
        workerNamed(worker.name).doing = live.canBeSteered() ? doingText(worker) : noValue();
        if (live.canBeSteered() && jobNames().contains(worker.work)) {
            addJob({.worker = worker.name, .work = worker.work, .startedAt = worker.since, .endedAt = end});
        }
    }
    std::ranges::for_each(data_->spans(), addJob);
    return workers;
}

void WorkerModel::refresh(double seconds) {
    workers_ = gather(seconds);
    setRows(transformed(workers_, [](const Worker& worker) {
        return Cells{{worker.name == "local" ? "This machine" : capitalised(qtText(worker.name))},
                     {worker.doing},
                     {percentText(std::min(worker.busy, 1.0))},
                     {countText(std::ssize(worker.jobs), "job")}};
    }));
}

} // namespace tw::ui
