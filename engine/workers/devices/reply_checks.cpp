#include "engine/workers/devices/reply_checks.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/trial/facts.h"
#include "engine/trial/messages/bounded_log.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>

namespace tw {
namespace {

constexpr std::size_t longestName = 120;
constexpr std::size_t longestSentence = 1000;
constexpr std::size_t mostFacts = 32;
constexpr std::size_t mostFeatures = 64;
constexpr int mostCores = 1 << 14;

void requireOfReply(bool sound, std::string_view what) {
    if (!sound) {
        throw WorkError("bad_message", concat("sent a reply with ", what));
    }
}

/// Between a picosecond and some years, so that rates and ratios stay finite.
bool isTime(double seconds) {
    return seconds >= 1e-12 && seconds <= 1e8;
}

void requireTimes(const std::vector<double>& samples) {
    requireOfReply(!samples.empty() && std::ranges::all_of(samples, isTime), "times that cannot be");
}

/// The tuner's own facts name files of this machine, and commands for the user to paste into a shell.
bool mayComeFromDevice(const std::string& name) {
    return name != fact::command && name != compileFact && name != fact::source && name != fact::sourceText &&
           name != fact::code && name != fact::sameAs && !name.empty() && name.size() <= 32 &&
           name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string::npos;
}

void check(Outcome& outcome, bool isOfBuild = false) {
    requireOfReply(outcome.status != Status::Failed &&
                       (isOfBuild || (outcome.status != Status::BuildError && outcome.status != Status::BuildTimeout &&
                                      outcome.phase >= Phase::Load)),
                   "a status that no runner gives");
    outcome.message = outcome.ok() ? "" : plainLine(outcome.message, longestSentence);
    outcome.log = boundedText(outcome.log);
    std::erase_if(outcome.facts, [](const auto& entry) { return !mayComeFromDevice(entry.first); });
    outcome.facts.resize(std::min(outcome.facts.size(), mostFacts));
    for (auto& entry : outcome.facts) {
        entry.second = plainLine(entry.second, entry.first.starts_with("wrong_") ? longestSentence : longestName);
    }
}

void check(Conditions& conditions) {
    requireOfReply(std::ssize(conditions.cores) <= mostCores, "too many cores");
    conditions.powerMode = plainLine(conditions.powerMode, longestName);
}

void check(DeviceInfo& info, const RunRequest& /*request*/) {
    requireOfReply(info.fastCores >= 1 && info.fastCores <= info.cores && info.cores <= mostCores,
                   "a number of cores that cannot be");
    check(info.conditions);
    info.features.resize(std::min(info.features.size(), mostFeatures));
    for (std::string& feature : info.features) {
        feature = plainLine(feature, longestName);
    }
    for (std::string* name : {&info.cpu, &info.system, &info.machine}) {
        *name = plainLine(*name, longestName);
    }
    requireOfReply(!info.cpu.empty(), "no name for its CPU");
}

void check(PrepareReply& reply, const RunRequest& /*request*/) {
    check(reply.outcome);
}

void check(MeasureReply& reply, const RunRequest& /*request*/) {
    check(reply.outcome);
    check(reply.conditions);
    if (!reply.outcome.ok()) {
        reply.seconds.reset();
        reply.samples.clear();
        return;
    }
    requireTimes(reply.samples);
    const auto [fastest, slowest] = std::ranges::minmax(reply.samples);
    requireOfReply(reply.seconds && *reply.seconds >= fastest && *reply.seconds <= slowest,
                   "a time unlike its samples");
    requireOfReply(reply.callsPerSample >= 0 && reply.error >= 0 && reply.tolerance >= 0, "numbers that cannot be");
}

void check(RetimeReply& reply, const RunRequest& request) {
    const auto modules = std::ssize(std::get<RetimeRequest>(request).modules);
    check(reply.outcome);
    check(reply.conditions);
    requireOfReply(!reply.failedModule ||
                       (!reply.outcome.ok() && *reply.failedModule >= 0 && *reply.failedModule < modules),
                   "blame for a module that did not fail");
    if (!reply.outcome.ok()) {
        reply.samples.clear();
        return;
    }
    requireOfReply(std::ssize(reply.samples) == modules, "times for other modules than it was sent");
    for (const std::vector<double>& samples : reply.samples) {
        requireTimes(samples);
        requireOfReply(samples.size() == reply.samples.front().size(), "uneven rounds");
    }
}

void check(PeakReply& reply, const RunRequest& /*request*/) {
    check(reply.outcome);
    for (const double rate : {reply.flops, reply.bytesPerSecond}) {
        requireOfReply(std::isfinite(rate) && rate >= 0, "a peak that cannot be");
    }
}

void check(FoundGpus& reply, const RunRequest& request) {
    check(reply.outcome);
    reply.lack = plainLine(reply.lack, longestSentence);
    requireOfReply(reply.gpus.size() <= mostFeatures, "too many GPUs");
    for (Gpu& gpu : reply.gpus) {
        requireOfReply(gpu.api == std::get<FindGpus>(request).api, "a GPU of another kind");
        for (std::string* name : {&gpu.name, &gpu.driver, &gpu.compiler}) {
            *name = plainLine(*name, longestName);
        }
    }
}

void check(BuiltOnGpu& reply, const RunRequest& /*request*/) {
    check(reply.outcome, true);
    reply.ptx = validText(reply.ptx);
}

void check(const ModelTimes& times, const std::vector<std::int64_t>& outputBytes, std::size_t steps,
           std::size_t rounds) {
    requireOfReply(
        std::ranges::equal(times.outputs, outputBytes, {}, [](const std::string& one) { return std::ssize(one); }),
        "outputs of other sizes than the model's");
    requireOfReply(times.stepSeconds.size() == steps, "times for other layers than the model's");
    const auto requireRounds = [&](const std::vector<double>& samples) {
        requireOfReply(samples.size() == rounds, "uneven rounds");
        requireOfReply(std::ranges::all_of(samples, isTime), "times that cannot be");
    };
    requireRounds(times.seconds);
    std::ranges::for_each(times.stepSeconds, requireRounds);
}

void check(TimedModels& reply, const RunRequest& any) {
    const auto& request = std::get<TimeModels>(any);
    check(reply.outcome);
    reply.warnings.resize(std::min(reply.warnings.size(), mostFacts));
    for (std::string& warning : reply.warnings) {
        warning = plainLine(warning, longestSentence);
    }
    requireOfReply(reply.status >= ModelRan && reply.status <= SizeOutOfRange, "a status that no model gives");
    if (!reply.outcome.ok() || reply.status != ModelRan) {
        reply.passes.clear();
        reply.peer = {};
        return;
    }
    requireOfReply(reply.passes.size() == request.passes.size(), "times for other models than it was sent");
    const std::size_t rounds = reply.passes.empty() ? 0 : reply.passes.front().seconds.size();
    requireOfReply(reply.passes.empty() || rounds >= static_cast<std::size_t>(request.leastRounds), "too few rounds");
    const std::vector<std::int64_t> noOutputs;
    for (std::size_t pass = 0; pass < reply.passes.size(); ++pass) {
        check(reply.passes[pass], request.givesOutputs ? request.outputBytes : noOutputs,
              request.passes[pass].steps.size(), rounds);
    }
    PeerTimes& peer = reply.peer;
    peer.library = plainLine(peer.library, longestSentence);
    peer.version = plainLine(peer.version, longestName);
    peer.problem = plainLine(peer.problem, longestSentence);
    if (request.peer && !request.peer->file.empty() && !peer.version.empty() && peer.problem.empty()) {
        check(peer.times, request.peer->optimises ? noOutputs : request.outputBytes, 1, rounds);
    } else {
        peer.times = {};
    }
}

} // namespace

RunReply checkedReply(const RunRequest& request, std::string_view bytes) {
    RunReply reply;
    try {
        reply = decodeRunReply(bytes);
    } catch (const WorkError&) {
        throw WorkError("bad_message", "sent a damaged reply");
    }
    requireOfReply(reply.index() == request.index(), "the answer to another question");
    std::visit([&](auto& kind) { check(kind, request); }, reply);
    return reply;
}

std::string plainLine(std::string_view bytes, std::size_t longest) {
    static const QRegularExpression unprintable(R"([\p{Cc}\p{Cf}\p{Zl}\p{Zp}]+)");
    QString text = QString::fromStdString(validText(bytes.substr(0, longest)));
    return text.replace(unprintable, " ").trimmed().toStdString();
}

} // namespace tw
