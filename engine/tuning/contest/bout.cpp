#include "engine/tuning/contest/bout.h"

#include <algorithm>

namespace tw {

RetimeRequest Bout::retiming(const std::vector<Candidate*>& entrants, double seconds, int leastRounds,
                             int mostRounds) const {
    std::vector<KernelModule> modules(entrants.size());
    std::ranges::transform(entrants, modules.begin(), &Candidate::kernel);
    RetimeRequest request = task.jobs.retime(std::move(modules));
    request.budgetSeconds = std::max(0.0, seconds);
    request.minRounds = leastRounds;
    request.maxRounds = mostRounds;
    return request;
}

bool BoutRunner::advance(Bout& bout) {
    if (building_ > 0 || (!entrants_.empty() && !reply_)) {
        return false;
    }
    takeBuilds(bout.task);
    if (const std::optional<RunReply> reply = std::exchange(reply_, std::nullopt)) {
        bout.take(std::exchange(entrants_, {}), *reply);
    }

    const std::vector<Candidate*> entrants = bout.entrants();
    if (entrants.empty()) {
        return true;
    }
    std::vector<Candidate*> unbuilt = entrants;
    std::erase_if(unbuilt, [](const Candidate* one) {
        std::error_code absent;
        return std::filesystem::exists(one->module, absent);
    });
    if (!unbuilt.empty() || bout.task.jobs.tunable().lacksReference()) {
        if (turns_.take(MachineUse::Building)) {
            startBuilds(bout.task, unbuilt);
        }
    } else if (turns_.take(MachineUse::Timing)) {
        bench_.runAtHome(bout.request(entrants), {bout.work, bout.task.task.id},
                         [this](RunReply reply) { reply_ = std::move(reply); });
        entrants_ = entrants;
    }
    return false;
}

void BoutRunner::startBuilds(TaskRun& task, const std::vector<Candidate*>& candidates) {
    if (task.jobs.tunable().lacksReference()) {
        ++building_;
        task.jobs.buildReference(bench_, study_.newModulePath(run_), [this] { --building_; });
    }
    for (const Candidate* candidate : candidates) {
        const BuildModule request = task.jobs.tunable().buildRequest(candidate->config, study_.newModulePath(run_));
        ++building_;
        task.jobs.build(bench_, request, task.jobs.patientBuildSeconds(),
                        [this, trial = candidate->trial, module = request.module](BuildReply reply) {
                            rebuilt_.push_back({trial, module, std::move(reply)});
                            --building_;
                        });
    }
}

void BoutRunner::takeBuilds(TaskRun& task) {
    for (auto& [trial, module, reply] : std::exchange(rebuilt_, {})) {
        if (!reply.outcome.ok()) {
            task.contest.disqualify(trial, reply.outcome);
        } else if (Candidate* candidate = task.contest.board.find(trial)) {
            candidate->module = module;
            candidate->object = std::move(reply.object);
            if (study_.trial(trial)->module.empty()) {
                study_.setModule(trial, module);
            }
        }
    }
}

void BoutRunner::forget() {
    building_ = 0;
    rebuilt_.clear();
    entrants_.clear();
    reply_.reset();
}

} // namespace tw
