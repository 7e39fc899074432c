#include "engine/tuning/contest/contest.h"

#include "engine/base/text.h"
#include "engine/trial/facts.h"
#include "engine/tuning/full_disk.h"

#include <algorithm>

namespace tw {

Contest::Contest(StudyWriter& study, const Run& run, Task task, Notices& notices)
    : study_(study), run_(run), task_(std::move(task)), notices_(notices) {
    if (const auto best = study.best(task_, run.conditions)) {
        follow(best->standing);
        // A winner whose code is lost is built and timed again, so that what is exported has been timed.
        verified = study.isSettled(*best) && study.kernel(best->trial.id);
    }
}

std::optional<double> Contest::bestSeconds() const {
    return standing_.lead() == nullptr ? std::nullopt : std::optional(standing_.lead()->seconds);
}

void Contest::follow(Standing standing) {
    standing_ = std::move(standing);
    board.setLeader(standing_.lead() == nullptr ? 0 : standing_.lead()->trial);
}

void Contest::reread() {
    follow(study_.standing(task_, run_.conditions));
}

void Contest::open() {
    if (const Lead* lead = standing_.lead(); lead != nullptr && !standing_.hasPairing()) {
        const Trial leader = study_.trial(lead->trial).value();
        const std::vector<double> samples = leader.samples.empty() ? std::vector{lead->seconds} : leader.samples;
        record({run_.id, leader.id, {{leader.id, leader.baseline, samples}}});
    }
}

Pairing Contest::pairingOf(const std::vector<Candidate*>& entrants, const RetimeReply& reply) const {
    Pairing pairing{run_.id, lastTrial};
    for (std::size_t index = 0; index < entrants.size(); ++index) {
        pairing.entrants.push_back({entrants[index]->trial, entrants[index]->baseline, reply.samples.at(index)});
    }
    // As the study gives them back, so that both judge alike.
    std::ranges::sort(pairing.entrants, {}, &Pairing::Entrant::trial);
    return pairing;
}

void Contest::record(const Pairing& pairing) {
    Standing next = standing_;
    next.add(pairing);
    const Candidate* leader = board.find(next.lead()->trial);
    if (leader != nullptr && !leader->module.empty() && next.history() != standing_.history()) {
        study_.keepKernel(leader->trial, leader->object);
    }
    study_.addPairing(task_.id, pairing);
    follow(std::move(next));
}

void Contest::storeDrifts(const std::vector<Candidate*>& candidates) {
    std::map<std::int64_t, double> drifts;
    for (const Candidate* candidate : candidates) {
        drifts[candidate->trial] = candidate->drift();
    }
    study_.setDrift(drifts);
}

void Contest::disqualify(std::int64_t trial, const Outcome& outcome) {
    if (isDiskFull(study_.path())) {
        refuseFullDisk(study_.path());
    }
    // What went wrong or crashed must never be exported. A lost compiler or a slow machine is no fault of the trial's.
    const bool atFault = outcome.status == Status::WrongResult ||
                         (outcome.status == Status::Crash && factOf(outcome, fact::endedBy) != "outside");
    if (atFault) {
        study_.markFailed(trial, outcome);
        reread();
    }
    board.remove(trial);
    // Those with the same code have failed with it.
    for (const std::int64_t other : atFault ? board.trials() : std::vector<std::int64_t>()) {
        if (!study_.trial(other).value().outcome.ok()) {
            board.remove(other);
        }
    }
    if (const Lead* lead = standing_.lead(); atFault && lead != nullptr) {
        // The one that leads again may have left the board long ago.
        board.add(candidateOf(study_.record(lead->trial).value()));
    }
    notices_.doubt(concat("Trial ", trial, " of ", task_.id, " is out of the contest, having failed when repeated (",
                          nameOf(outcome.status), "): ", outcome.message));
}

} // namespace tw
