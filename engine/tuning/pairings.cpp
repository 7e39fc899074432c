#include "engine/tuning/pairings.h"

#include <algorithm>

namespace tw {

Pairing pairingOf(const RunContext& context, const TaskSearch& task, const std::vector<Candidate*>& entrants,
                  const RetimeReply& reply) {
    Pairing pairing{context.run.id, task.lastTrial};
    for (std::size_t index = 0; index < entrants.size(); ++index) {
        pairing.entrants.push_back({entrants[index]->trial, entrants[index]->baseline, reply.samples.at(index)});
    }
    // As the study gives them back, so that both judge alike.
    std::ranges::sort(pairing.entrants, {}, &Pairing::Entrant::trial);
    return pairing;
}

void recordPairing(RunContext& context, TaskSearch& task, const Pairing& pairing,
                   const std::vector<Candidate*>& entrants) {
    context.enter("store");
    Standing standing = task.standing();
    standing.add(pairing);
    const auto leader = std::ranges::find(entrants, standing.lead()->trial, &Candidate::trial);
    if (leader != entrants.end() && standing.history() != task.standing().history()) {
        context.study.keepKernel((*leader)->trial, (*leader)->object);
    }
    context.study.addPairing(task.task().id, pairing);
    task.follow(std::move(standing));
}

void openContest(RunContext& context, TaskSearch& task) {
    if (const Lead* lead = task.standing().lead(); lead != nullptr && !task.standing().hasPairing()) {
        const Trial leader = context.study.trial(lead->trial).value();
        const std::vector<double> samples = leader.samples.empty() ? std::vector{lead->seconds} : leader.samples;
        recordPairing(context, task, {context.run.id, leader.id, {{leader.id, leader.baseline, samples}}}, {});
    }
}

} // namespace tw
