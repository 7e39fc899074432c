#include "engine/toolchains/programs/program_runner.h"

#include "engine/trial/facts.h"
#include "engine/trial/messages/serve.h"
#include "engine/trial/statistics.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>
#include <utility>

namespace tw {
namespace {

/// A score that has come out the same so often is not asked for again.
constexpr std::size_t runsToSettle = 3;

ProgramFailure overrun(const char* subject, double limitSeconds) {
    return {
        Outcome{Status::RunTimeout, Phase::Time,
                concat(subject, " took longer than its limit of ", limitSeconds, " s; raise it with --run-timeout.")}};
}

ProgramFailure cutShort(double seconds) {
    return {Outcome{Status::RunTimeout, Phase::Time,
                    concat("The program was cut short: it took over ", std::llround(std::floor(seconds)),
                           " s, far longer than the best config.")},
            true};
}

void setSeconds(Outcome& outcome, std::string_view name, double seconds) {
    setFact(outcome, name, concat(static_cast<float>(seconds)));
}

void coolDown(const TimingOptions& timing) {
    std::this_thread::sleep_for(std::chrono::duration<double>(timing.cooldownSeconds));
}

} // namespace

void ProgramRunner::prepare(const Terms& terms) {
    constexpr std::size_t mostRemembered = 10'000;
    if (std::exchange(key_, terms.scoring.key) != key_) {
        server_.stop();
        rightOutput_.reset();
        sharedOutputs_ = {};
        inPlace_ = {};
        costs_.clear();
        hasRepeated_ = hasVaried_ = false;
    } else if (costs_.size() > mostRemembered) {
        costs_.clear();
    }
    if (!terms.scoring.reference || rightOutput_) {
        return;
    }
    try {
        Entrant baseline{*terms.scoring.reference, BuiltProgram::of(*terms.scoring.reference)};
        rightOutput_ = checkedRun(baseline, {terms.scoring, terms.timing, terms.limitSeconds}).output;
    } catch (ProgramFailure& failure) {
        setFact(failure.outcome, noReferenceFact, "baseline");
        throw;
    }
}

void ProgramRunner::buildInPlace(Entrant& entrant, const Terms& terms) {
    const ProgramCommands& program = entrant.built.commands;
    if (program.buildsInPlace && !inPlace_.holds(program)) {
        // It would go on with the code that it has loaded.
        server_.stop();
        entrant.outcome = inPlace_.build(program, entrant.module, terms.scoring.buildLimitSeconds);
    }
}

ProgramRun ProgramRunner::checkedRun(Entrant& entrant, const Terms& terms) {
    const ProgramCommands& program = entrant.built.commands;
    const bool isFirst = entrant.runs++ == 0;
    Transcript transcript;
    try {
        entrant.built.restore(entrant.module);
        buildInPlace(entrant, terms);
        const double limit = std::min(terms.limitSeconds, terms.cutOffSeconds.value_or(HUGE_VAL));
        sharedOutputs_.beforeRun(program, entrant.module);
        std::optional<ProgramRun> run = runProgramOnce(program, terms.scoring, limit, server_, transcript);
        if (!run) {
            throw limit < terms.limitSeconds ? cutShort(limit) : overrun(runRole.subject, limit);
        }
        sharedOutputs_.afterRun(program, entrant.module);
        if (const std::string difference = rightOutput_ ? run->output.differenceFrom(*rightOutput_) : "";
            !difference.empty()) {
            const std::string name =
                program.same == "stdout" ? "The output" : pathText(pathFromText(program.same).filename());
            Outcome wrong{Status::WrongResult, Phase::Check, concat(name, " ", difference, ".")};
            setFact(wrong, comparedFact, program.same);
            throw ProgramFailure{std::move(wrong)};
        }
        if (isFirst && !program.check.empty()) {
            const double checkLimit = std::max(terms.limitSeconds, terms.scoring.checkLimitSeconds);
            const std::optional<double> seconds = runCommand(program.check, program, checkRole, checkLimit, transcript);
            if (!seconds) {
                throw overrun(checkRole.subject, checkLimit);
            }
            setSeconds(entrant.outcome, fact::checkSeconds, *seconds);
        }
        if (isFirst) {
            entrant.outcome.log += transcript.take();
        }
        setSeconds(entrant.outcome, fact::runSeconds, run->seconds);
        if (run->hadToStart) {
            startSeconds_ = run->seconds;
        }
        entrant.spentSeconds += run->hadToStart && run->seconds < 60 ? 0 : run->seconds;
        return std::move(*run);
    } catch (ProgramFailure& failure) {
        failure.outcome.log += transcript.take();
        setFact(failure.outcome, fact::folder, pathText(program.folder));
        throw;
    }
}

double ProgramRunner::sample(Entrant& entrant, const Terms& terms) {
    double sum = 0;
    double seconds = 0;
    int runs = 0;
    for (; runs < terms.timing.number.value_or(1) || seconds < terms.timing.minRepeatSeconds.value_or(0); ++runs) {
        const ProgramRun run = checkedRun(entrant, terms);
        sum += run.score;
        seconds += run.seconds;
    }
    const double cost = terms.scoring.unit.value_or(Unit::seconds()).costOf(sum / runs);
    if (std::vector<double>& costs = costs_[entrant.module]; terms.scoring.unit && costs.size() < runsToSettle) {
        costs.push_back(cost);
        hasVaried_ = hasVaried_ || !areAllEqual(costs);
        hasRepeated_ = hasRepeated_ || costs.size() == runsToSettle;
    }
    return cost;
}

bool ProgramRunner::isSettled(const std::filesystem::path& module) {
    return isExact() && costs_[module].size() == runsToSettle;
}

/// A search's candidates and its controls run once, since whatever may lead is repeated in a pairing.
bool ProgramRunner::wantsAnother(const Entrant& entrant, std::size_t samples, const MeasureRequest& request,
                                 bool isNew) {
    constexpr double samplingSeconds = 3;
    if (!request.timing.adaptive()) {
        return std::cmp_less(samples, request.timing.repeatOrDefault());
    }
    return isNew && !request.bestSeconds && samples < runsToSettle && entrant.spentSeconds < samplingSeconds;
}

MeasureReply ProgramRunner::measure(const MeasureRequest& request) {
    Terms terms{request.program.value(), request.timing, request.timeoutSeconds};
    if (request.bestSeconds && !terms.scoring.unit) {
        // A virus scanner may hold up a new program for seconds.
        terms.cutOffSeconds = std::max(5.0, 30 * *request.bestSeconds);
    }
    const std::filesystem::path& module = request.module.file;
    MeasureReply reply;
    try {
        prepare(terms);
        const bool isNew = !costs_.contains(module);
        if (isSettled(module)) {
            reply.samples = costs_[module];
        } else {
            Entrant entrant{module, BuiltProgram::of(module)};
            do {
                reply.samples.push_back(sample(entrant, terms));
            } while (wantsAnother(entrant, reply.samples.size(), request, isNew));
            reply.outcome = std::move(entrant.outcome);
        }
        reply.seconds = medianOf(reply.samples);
        reply.callsPerSample = terms.scoring.unit ? 0 : request.timing.number.value_or(1);
        if (isNew && !request.bestSeconds && startSeconds_) {
            setSeconds(reply.outcome, fact::startSeconds, *startSeconds_);
        }
        if (!terms.scoring.isChecked) {
            setFact(reply.outcome, fact::unchecked, "true");
        }
    } catch (const ProgramFailure& failure) {
        reply = {.outcome = failure.outcome, .cutShort = failure.wasCutShort};
    }
    reply.isExact = isExact();
    coolDown(request.timing);
    return reply;
}

RetimeReply ProgramRunner::retime(const RetimeRequest& request) {
    const Terms terms{request.program.value(), request.timing, request.timeoutSeconds};
    const int count = static_cast<int>(request.modules.size());
    RetimeReply reply{.samples = std::vector<std::vector<double>>(count)};
    std::optional<int> inHand;
    try {
        prepare(terms);
        std::vector<Entrant> entrants;
        entrants.reserve(count);
        for (const KernelModule& module : request.modules) {
            inHand = static_cast<int>(entrants.size());
            entrants.push_back({module.file, BuiltProgram::of(module.file)});
        }
        const auto areSettled = [&] {
            return std::ranges::all_of(entrants, [this](const Entrant& one) { return isSettled(one.module); });
        };
        const double end = awakeSeconds() + request.budgetSeconds;
        for (int round = 0; round < request.maxRounds && (round < request.minRounds || awakeSeconds() < end);) {
            if (areSettled()) {
                break;
            }
            bool isWhole = true;
            // Each round starts with another, so that none always follows the same one.
            for (int turn = 0; turn < count; ++turn) {
                const int index = inHand.emplace((round + turn) % count);
                if (isSettled(entrants[index].module)) {
                    isWhole = false;
                } else {
                    reply.samples[index].push_back(sample(entrants[index], terms));
                }
            }
            // Only whole rounds can be compared, should the score turn out to vary after all.
            round += isWhole ? 1 : 0;
            for (std::vector<double>& samples : reply.samples) {
                samples.resize(round);
            }
        }
        if (areSettled()) {
            reply.samples = transformed(entrants, [this](const Entrant& one) { return costs_[one.module]; });
        }
    } catch (const ProgramFailure& failure) {
        reply = {failure.outcome, inHand};
    }
    coolDown(request.timing);
    return reply;
}

int serveProgramRuns() {
    ProgramRunner runner;
    return serveJobs([&](std::string_view bytes) {
        const RunRequest request = decodeRunRequest(bytes);
        const auto* one = std::get_if<MeasureRequest>(&request);
        return encode(one != nullptr ? RunReply(runner.measure(*one))
                                     : runner.retime(std::get<RetimeRequest>(request)));
    });
}

} // namespace tw
