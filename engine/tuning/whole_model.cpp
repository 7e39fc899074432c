#include "engine/tuning/whole_model.h"

#include "engine/compiler/program/call_sizes.h"
#include "engine/study/evaluations.h"
#include "engine/trial/blas.h"
#include "engine/trial/statistics.h"
#include "engine/tuning/machine.h"
#include "engine/tuning/steering/live_run.h"
#include "engine/workloads/model/lowering_choice.h"
#include "engine/workloads/model/model_evaluation.h"
#include "engine/workloads/model/model_workers.h"
#include "engine/workloads/model/model_workload.h"

#include <algorithm>

namespace tw {
namespace {

/// The most of a time limit that the first look, the confirmation, and that with the choice may take.
constexpr double firstLookShare = 0.2, confirmingShare = 0.35, lastStageShare = 0.25;
constexpr int firstLookRounds = 3, lastStageRounds = 7;

/// A pass has a warm-up unless it is very long.
double turnSeconds(double passSeconds) {
    return passSeconds > veryLongPassSeconds ? passSeconds : 2 * passSeconds;
}

std::int64_t leaderOf(const TaskRun& task) {
    return task.contest.standing().lead() == nullptr ? 0 : task.contest.standing().lead()->trial;
}

std::int64_t baselineTrialOf(TaskRun& task) {
    return task.contest.board.baseline() == nullptr ? 0 : task.contest.board.baseline()->trial;
}

/// For one call of the task, in each round.
std::vector<double> secondsInPlace(const TunedTask& task, const TunedModel& model, const ModelTimes& times) {
    std::vector<double> seconds(times.seconds.size());
    double allCalls = 0;
    for (std::size_t step = 0; step < model.program.steps.size(); ++step) {
        if (const auto [called, calls] = taskCalledBy(model.program.steps[step], model, {}); called == &task) {
            std::ranges::transform(seconds, times.stepSeconds.at(step), seconds.begin(), std::plus());
            allCalls += calls;
        }
    }
    return allCalls > 0 ? transformed(seconds, [&](double sum) { return sum / allCalls; }) : std::vector<double>();
}

} // namespace

WholeModelStage::WholeModelStage(StudyWriter& study, const Run& run, const RunTerms& terms, const RunPlan& plan,
                                 Bench& bench, const RunClock& clock, TaskRuns& tasks, Turns& turns, Notices& notices)
    : study_(study), run_(run), terms_(terms), plan_(plan), bench_(bench), clock_(clock), tasks_(tasks), turns_(turns),
      notices_(notices) {}

bool WholeModelStage::applies() const {
    const auto hasResult = [](const TaskRun& task) { return leaderOf(task) != 0 || task.skipped; };
    return !hasFailed_ && terms_.workload.kind == modelKind && terms_.timesLocally() && !plan_.triesOnly &&
           !tasks_.empty() && std::ranges::all_of(tasks_, hasResult);
}

WholeModelStage::Costs WholeModelStage::costs() const {
    if (measured_) {
        return *measured_;
    }
    double weights = 0, pass = otherLayersSecondsOf(run_);
    for (const TaskRun& task : tasks_) {
        weights += static_cast<double>(task.task.count * task.jobs.tunable().weightCount());
        pass += static_cast<double>(task.task.count) * task.contest.bestSeconds().value_or(0);
    }
    return {0.1 + 0.02 * static_cast<double>(tasks_.size()) + 2e-8 * weights, 0.05 + 1e-8 * weights, pass, 1.5 * pass};
}

/// Longer after a longer search, for a narrower error bar.
double WholeModelStage::timingSeconds(Round round) const {
    const double share = round == Round::FirstLook ? 0.005 : 0.03;
    return std::clamp(share * plan_.timeLimit().value_or(clock_.elapsed()), 0.05, round == Round::FirstLook ? 0.5 : 10);
}

double WholeModelStage::secondsFor(Round round) const {
    const Costs cost = costs();
    const double builds = round == Round::Choosing ? 3 : round == Round::Confirming ? 2 : 1;
    const double turns = builds * turnSeconds(cost.pass) + (round == Round::Choosing ? 0 : turnSeconds(cost.peerPass));
    const double compiling = round != Round::Choosing ? 1 : bench_.capacity().builders > 1 ? 1.3 : 2;
    return compiling * cost.build + (round == Round::FirstLook ? 1 : 1.4) * cost.setUp +
           std::max(timingSeconds(round) + turns,
                    (round == Round::FirstLook ? firstLookRounds : lastStageRounds) * turns);
}

bool WholeModelStage::hasTimeFor(double seconds) const {
    return !plan_.lastDeadline() || clock_.elapsed() + 1.1 * seconds < *plan_.lastDeadline();
}

/// A timing at one of many sizes says too little about the others. A baseline that failed is nothing to go back to.
bool WholeModelStage::mayChoose() const {
    return sizes_.empty() &&
           std::ranges::all_of(tasks_, [](TaskRun& task) { return leaderOf(task) == 0 || baselineTrialOf(task) != 0; });
}

bool WholeModelStage::wantsFirstLook() const {
    if (hasLooked_ || !plan_.searches || !applies()) {
        return false;
    }
    const double seconds = secondsFor(Round::FirstLook);
    const std::optional<double> limit = plan_.timeLimit();
    return !limit || (seconds <= firstLookShare * *limit && hasTimeFor(seconds + secondsFor(Round::Confirming)));
}

void WholeModelStage::startFirstLook() {
    hasLooked_ = true;
    start(Round::FirstLook);
}

double WholeModelStage::secondsToKeep() const {
    const std::optional<double> limit = plan_.timeLimit();
    if (!limit || !measured_ || !applies()) {
        return 0;
    }
    const double confirming = secondsFor(Round::Confirming), both = confirming + secondsFor(Round::Choosing);
    return mayChoose() && both <= lastStageShare * *limit ? both
           : confirming <= confirmingShare * *limit       ? confirming
                                                          : 0;
}

bool WholeModelStage::startLastStage() {
    if (!applies()) {
        return false;
    }
    std::vector<Best> bests;
    for (const TaskRun& task : tasks_) {
        if (std::optional<Best> best = study_.best(task.task, run_.conditions)) {
            bests.push_back(std::move(*best));
        }
    }
    const std::vector<Evaluation> stored = evaluationsOf(study_);
    const Evaluation* latest = evaluationFor(stored, study_.runs(), run_.conditions, winnersKeyOf(bests));
    if (!plan_.searches && latest != nullptr && latest->winnersKey == winnersKeyOf(bests)) {
        return false;
    }
    if (!hasTimeFor(secondsFor(Round::Confirming))) {
        giveUp();
        return false;
    }
    start(hasTimeFor(secondsFor(Round::Choosing) + secondsFor(Round::Confirming)) ? Round::Choosing
                                                                                  : Round::Confirming);
    return true;
}

void WholeModelStage::start(Round round) {
    round_ = round;
    roundStartedAt_ = clock_.elapsed();
    lineUps_.clear();
    isSecondLook_ = false;
}

std::optional<double> WholeModelStage::deadline() const {
    const std::optional<double> last = plan_.lastDeadline();
    return last && round_ == Round::FirstLook
               ? std::optional(std::min(roundStartedAt_ + confirmingShare * *plan_.timeLimit(), *plan_.timeLimit()))
               : last;
}

void WholeModelStage::giveUp() {
    if (round_ != Round::FirstLook) {
        notices_.inform("There was no time to measure the model whole; resume the study to do so.");
    } else if (!measured_) {
        measured_ = costs();
        measured_->build = clock_.elapsed() - roundStartedAt_;
    }
    round_ = Round::None;
    jobs_ = 0;
    reply_.reset();
    builds_.clear();
}

std::optional<double> WholeModelStage::secondsLeft() const {
    if (round_ == Round::FirstLook) {
        return plan_.timeLimit() ? std::optional(std::max(0.0, *plan_.timeLimit() - clock_.elapsed())) : std::nullopt;
    }
    const double later = round_ == Round::Choosing ? secondsFor(Round::Confirming) : 0;
    return later + std::max(0.0, roundStartedAt_ + secondsFor(round_) - clock_.elapsed());
}

void WholeModelStage::advance(bool pausing) {
    if (jobs_ > 0 || pausing) {
        return;
    }
    try {
        step();
    } catch (const Error& error) {
        if (error.code() == "disk_full") {
            throw;
        }
        notices_.warn({"The model was not measured whole. ", error.message()});
        bench_.abandon();
        turns_.release();
        hasFailed_ = true;
        round_ = Round::None;
        jobs_ = 0;
    }
}

void WholeModelStage::step() {
    if (std::optional<TimedModels> timed = std::exchange(reply_, std::nullopt)) {
        take(std::move(*timed));
    }
    if (isOver() || (!model_ && !turns_.take(MachineUse::Building))) {
        return;
    }
    if (!model_ && !loadModel()) {
        hasFailed_ = true;
        round_ = Round::None;
        return;
    }
    if (round_ == Round::Choosing && lineUps_.empty() && (!mayChoose() || lineUps().size() == 1)) {
        start(Round::Confirming);
    }
    if (lineUps_.empty()) {
        lineUps_ = lineUps();
        std::erase_if(builds_, [&](const auto& entry) { return std::ranges::count(lineUps_, entry.first) == 0; });
    }
    if (builds_.size() < lineUps_.size()) {
        if (turns_.take(MachineUse::Building)) {
            std::ranges::for_each(lineUps_, [this](const LineUp& lineUp) { startBuild(lineUp); });
        }
        return;
    }
    for (const auto& [lineUp, build] : builds_) {
        requireBuilt(build.reply);
    }
    if (turns_.take(MachineUse::Timing)) {
        startTiming();
    }
}

/// False for one that cannot be compiled whole, or is no longer what it was. The run has said so as it began.
bool WholeModelStage::loadModel() {
    const WorkloadRecord& workload = terms_.workload;
    TunedModel model{.file = pathFromText(workload.source),
                     .sizes = sizesOf(workload),
                     .target = run_.conditions.target,
                     .threads = run_.conditions.threads};
    if (const std::optional<MixResults> mixes = mixResultsOf(study_, workload); mixes && mixes->chosen) {
        model.mix = UsedMix{*mixes, *mixes->chosen};
        model.precisions = choiceOfMix(model.mix->mix().precisions, calibrationOf(study_, mixes->search.key));
    }
    try {
        const graph::Model graph = graph::loadModel(model.file, model.sizes, model.precisions);
        if (graph.lacksWeights) {
            return false;
        }
        model.lower(graph, run_.conditions.allowsWinograd());
    } catch (const InputError&) {
        return false;
    }
    const auto specIn = [](const auto& one) { return one.task.spec; };
    if (!std::ranges::equal(model.tasks, tasks_, {}, specIn, specIn)) {
        return false;
    }
    sizes_ = completedSizes(model.program);
    requireRoomToTime(model, sizes_);
    model_ = std::move(model);
    return true;
}

std::vector<WholeModelStage::LineUp> WholeModelStage::lineUps() const {
    std::vector<LineUp> all(round_ == Round::Choosing ? 3 : round_ == Round::Confirming ? 2 : 1);
    for (TaskRun& task : tasks_) {
        std::vector<std::int64_t> trials{baselineTrialOf(task)};
        if (leaderOf(task) != trials.front()) {
            trials.push_back(leaderOf(task));
        }
        for (const Candidate* rival : task.contest.board.finalists(round_ == Round::Choosing ? 2 : 0)) {
            if (rival->trial != leaderOf(task)) {
                trials.push_back(rival->trial);
            }
        }
        for (std::size_t place = 0; place < all.size(); ++place) {
            all[place].push_back(trials[std::min(place, trials.size() - 1)]);
        }
    }
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
}

void WholeModelStage::startBuild(const LineUp& lineUp) {
    if (builds_.contains(lineUp)) {
        return;
    }
    for (std::size_t position = 0; position < lineUp.size(); ++position) {
        TunedTask& task = model_->tasks[position];
        task.tuned.config =
            lineUp[position] == 0 ? task.baseline.config : study_.trial(lineUp[position]).value().config;
        task.tuned.blas = callsBlas(task.tuned.config) ? run_.conditions.blas() : "";
    }
    Build& build = builds_[lineUp];
    const auto [request, pass] = timedBuildOf(*model_, &TunedTask::tuned, build.folder.path());
    build.pass = pass;
    ++jobs_;
    bench_.buildModel(request, [this, &build, startedAt = clock_.elapsed()](BuildReply reply) {
        build.reply = std::move(reply);
        buildSeconds_ = clock_.elapsed() - startedAt;
        --jobs_;
    });
}

void WholeModelStage::startTiming() {
    const bool chooses = round_ == Round::Choosing;
    const TimeModels request{
        .passes = transformed(lineUps_, [this](const LineUp& lineUp) { return builds_.at(lineUp).pass; }),
        .inputs = madeUpInputs(model_->program, sizes_),
        .seconds = timingSeconds(round_),
        .sizes = sizes_,
        .leastRounds = round_ == Round::FirstLook ? firstLookRounds : lastStageRounds,
        .givesOutputs = !chooses,
        .peer = triesPeer_ && !chooses ? std::optional(peerModelOf(*model_, sizes_, true)) : std::nullopt};
    ++jobs_;
    bench_.runAtHome(completedFor(*model_, request), {"verify"}, [this, startedAt = clock_.elapsed()](RunReply reply) {
        reply_ = std::get<TimedModels>(std::move(reply));
        replySeconds_ = clock_.elapsed() - startedAt;
        --jobs_;
    });
}

void WholeModelStage::take(TimedModels timed) {
    if (round_ != Round::Choosing && triesPeer_ && timed.peer.times.seconds.empty()) {
        triesPeer_ = false;
        peerProblem_ = timed.outcome.ok() ? timed.peer.problem : peerFailureText(timed.outcome);
        if (!timed.outcome.ok()) {
            return; // Without it, the same may succeed.
        }
    }
    requireTimed(*model_, sizes_, timed);
    if (round_ == Round::Choosing) {
        chooseWinners(timed, false);
        start(Round::Confirming);
        return;
    }
    const std::vector<double>& ofBaselines = timed.passes.front().seconds;
    const std::vector<double>& ofWinners = timed.passes.back().seconds;
    // Much is at stake, so a loss that may be noise is timed once more.
    if (const Comparison gain = compareMedians(ofBaselines, ofWinners);
        gain.ratio < 1 && gain.tie && !std::exchange(isSecondLook_, true) && hasTimeFor(replySeconds_)) {
        return;
    }
    if (isSlowerInPlace(ofWinners, ofBaselines) && mayChoose()) {
        chooseWinners(timed, true);
        notices_.inform("Together, the winners were no faster than the baselines, so the model keeps those.");
        timed.passes.resize(1);
        lineUps_.resize(1);
    }
    if (round_ == Round::FirstLook) {
        const std::vector<double>& own = timed.passes.front().seconds;
        const std::vector<double>& peer = timed.peer.times.seconds;
        Costs cost{buildSeconds_, 0, medianOf(own), peer.empty() ? 0 : medianOf(peer)};
        const double turns = static_cast<double>(own.size()) * (turnSeconds(cost.pass) + turnSeconds(cost.peerPass));
        cost.setUp = std::max(0.0, replySeconds_ - std::max(turns, timingSeconds(round_)));
        measured_ = cost;
    }
    store(timed);
    round_ = Round::None;
}

void WholeModelStage::chooseWinners(const TimedModels& timed, bool onlyBaselines) {
    for (TaskRun& task : tasks_) {
        Pairing pairing{run_.id, task.contest.lastTrial};
        for (std::size_t place = 0; place < lineUps_.size(); ++place) {
            if (const std::int64_t trial = lineUps_[place][task.position]; pairing.find(trial) == nullptr) {
                pairing.entrants.push_back(
                    {trial, place == 0, secondsInPlace(model_->tasks[task.position], *model_, timed.passes.at(place))});
            }
        }
        if (pairing.entrants.size() == 1 || pairing.entrants.front().seconds.empty()) {
            continue;
        }
        pairing.verdict = onlyBaselines ? pairing.entrants.front().trial : winnerInPlace(pairing, leaderOf(task));
        if (pairing.verdict != leaderOf(task)) {
            std::ranges::sort(pairing.entrants, {}, &Pairing::Entrant::trial);
            task.contest.record(pairing);
        }
    }
}

void WholeModelStage::store(const TimedModels& timed) {
    for (TaskRun& task : tasks_) {
        const std::optional<Best> best = study_.best(task.task, run_.conditions);
        const bool wasBuilt = best && best->trial.id == lineUps_.back()[task.position];
        model_->tasks[task.position].best = wasBuilt ? std::optional(Pick{*best}) : std::nullopt;
    }
    Evaluation result = evaluationOf(*model_, sizes_, builds_.at(lineUps_.back()).reply.model, timed);
    result.cpu = run_.conditions.cpu;
    result.run = run_.id;
    if (const std::optional<Headroom> headroom = headroomOf(tasks_, peakOf(run_)); headroom && sizes_.empty()) {
        result.limitSeconds = headroom->limitSeconds;
    }
    if (!peerProblem_.empty()) {
        result.notices.emplace_back(peerProblem_);
        if (!std::exchange(hasToldOfPeer_, true)) {
            notices_.inform(peerProblem_);
        }
    }
    if (const auto wrong = std::ranges::find_if(result.outputs, &OutputCheck::differs); wrong != result.outputs.end()) {
        notices_.warn({"The tuned model's output '", wrong->name,
                       "' differs from the baselines' by more than rounding explains; evaluate it on real inputs."});
    }
    addEvaluation(study_, result);
}

} // namespace tw
