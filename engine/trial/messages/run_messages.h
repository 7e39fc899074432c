#pragma once

#include "engine/trial/build_function.h"
#include "engine/trial/kernel_call.h"
#include "engine/trial/messages/gpu_messages.h"
#include "engine/trial/messages/model_messages.h"
#include "engine/trial/messages/program_messages.h"
#include "engine/trial/messages/timing.h"
#include "engine/trial/target.h"
#include "engine/trial/trial.h"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// What a tuner and a runner say to each other. Each request has one reply.
namespace tw {

/// A module on the runner's machine that exports SYMBOL_packed_bytes, _scratch_bytes, _pack and _run.
struct KernelModule {
    std::filesystem::path file;
    std::string symbol;
};

struct HelloRequest {
    using Reply = struct DeviceInfo;
    /// From a tuner behind a command: the runner then keeps a pulse, and takes every path for a file that it was sent.
    bool remote = false;
    /// The tuner's own number, if it wants no other tuner to time on the machine meanwhile.
    std::optional<std::uint32_t> claim;
};

struct DeviceInfo {
    std::string cpu;
    Target target;
    /// Logical processors that the runner may use, and how many of them are of the fastest kind.
    int cores = 1;
    int fastCores = 1;
    Conditions conditions;
    /// Such as "Linux 6.1.0".
    std::string system;
    std::vector<std::string> features;
    /// Equal for runners that share their processors.
    std::string machine;
    /// The claim was refused.
    bool busy = false;
};

/// Computes a task's reference ahead of its first trial, for example while that is being built. Optional.
struct PrepareRequest {
    using Reply = struct PrepareReply;
    std::string spec;
    WorkerSetup setup;
};

struct PrepareReply {
    Outcome outcome;
};

/// Checks one module against the reference, then times it.
struct MeasureRequest {
    using Reply = struct MeasureReply;
    std::string spec;
    int threads = 1;
    KernelModule module;
    TimingOptions timing;
    /// The task's best time so far. With it, slow candidates get a short look and absurdly slow ones are cut short.
    std::optional<double> bestSeconds;
    /// For loading, checking and timing. Computing the reference and cooling down are not counted.
    double timeoutSeconds = 10;
    WorkerSetup setup;
    std::optional<KernelCall> call;
    std::optional<ProgramScoring> program;
};

struct MeasureReply {
    Outcome outcome;
    /// The median of the samples. A failure has none.
    std::optional<double> seconds;
    /// Seconds for one call, from each repeat.
    std::vector<double> samples;
    int callsPerSample = 0;
    /// Correct, but so clearly slower than the best that it has few samples.
    bool droppedEarly = false;
    /// A run_timeout that came from the best time and not from the limit, so that raising the limit would not help.
    bool cutShort = false;
    /// The largest difference from the reference, and the largest allowed.
    double error = 0;
    double tolerance = 0;
    Conditions conditions;
    /// Each config of the program has so far given the same score whenever it was repeated.
    bool isExact = false;
};

/// Checks several modules of one task, then times them in turn, round after round, so that drift hits all alike.
struct RetimeRequest {
    using Reply = struct RetimeReply;
    std::string spec;
    int threads = 1;
    std::vector<KernelModule> modules;
    TimingOptions timing;
    /// Rounds go on until this time is spent, within the two bounds.
    double budgetSeconds = 0.25;
    int minRounds = 7;
    int maxRounds = 41;
    /// For each module's check, and for each of its turns.
    double timeoutSeconds = 10;
    WorkerSetup setup;
    std::optional<KernelCall> call;
    std::optional<ProgramScoring> program;
};

struct RetimeReply {
    Outcome outcome;
    /// The position of the module that failed, if one did. There are no samples then.
    std::optional<int> failedModule;
    /// Seconds for one call, by module and then by round.
    std::vector<std::vector<double>> samples;
    Conditions conditions;
};

/// Measures the most that the device can do with this target and so many threads. It takes about 0.15 s.
struct PeakRequest {
    using Reply = struct PeakReply;
    Target target;
    int threads = 1;
};

struct PeakReply {
    Outcome outcome;
    /// In float32, counting two for each multiply-add.
    double flops = 0;
    /// Read from main memory.
    double bytesPerSecond = 0;
};

/// New kinds go at the end: the position is sent, and is the same for a request and its reply.
/// Each path in a request is a file that a remote runner is sent. A reply holds no path.
using RunRequest = std::variant<HelloRequest, PrepareRequest, MeasureRequest, RetimeRequest, PeakRequest, TimeModels,
                                FindGpus, BuildOnGpu>;
using RunReply =
    std::variant<DeviceInfo, PrepareReply, MeasureReply, RetimeReply, PeakReply, TimedModels, FoundGpus, BuiltOnGpu>;

/// Sends a file to a runner that cannot see the tuner's. It goes ahead of a request, in which each path is then the
/// number of such a file, and has no reply.
struct FileNote {
    std::uint32_t file = 0;
    /// They make the file, or are added to its end. Nothing removes it.
    std::optional<std::string> bytes;
};

/// For one call of an own kernel's reference, given a trial's limit. A reference function is written to be plain, not
/// fast; a baseline that serves as one is a candidate like any other.
inline double referenceLimitSeconds(const KernelCall& call, double timeoutSeconds) {
    return call.referenceFunction.empty() ? timeoutSeconds : std::max(30.0, 10 * timeoutSeconds);
}

/// The runner's rest after a failure that may have reset a GPU.
inline constexpr double secondsAfterGpuReset = 15;

/// The reply, of the request's own kind, that tells of a failure. A hello cannot fail.
RunReply failureReply(const RunRequest& request, Outcome outcome);

/// Null for the answer to a hello.
Outcome* outcomeIn(RunReply& reply);

/// Gives what is sent in place of each of a request's paths.
using PathMap = std::function<std::filesystem::path(const std::filesystem::path&)>;

std::string encode(const RunRequest& request, PathMap mapPath = {});
std::string encode(const RunReply& reply);

/// These throw WorkError for bytes that are not such a message.
RunRequest decodeRunRequest(std::string_view bytes);
RunReply decodeRunReply(std::string_view bytes);

} // namespace tw
