#include "engine/actions/doctor.h"

#include "engine/base/error.h"
#include "engine/tuning/options/settings_file.h"
#include "engine/tuning/run_terms.h"
#include "engine/workloads/model/model_workers.h"

#include <algorithm>
#include <cmath>

namespace tw {
namespace {

/// About what the rest of a small trial takes.
constexpr double slowLoadSeconds = 0.03;

/// Security software examines a file once, so its cost is what a first run takes beyond a second.
/// The least of a few tries counts, since other programs delay single runs too.
double measureFirstLoad(Errands& errands, const Target& target) {
    double least = knownGoodPatienceSeconds;
    for (int attempt = 0; attempt < 3; ++attempt) {
        const ScratchModule scratch(target);
        const BuildModule build = knownGoodBuild(target, 1, scratch.path());
        const MeasureRequest run = knownGoodRun(build, errands.build(build, knownGoodPatienceSeconds));
        const auto timeRun = [&] {
            const double start = errands.bench().now();
            errands.measure(run);
            return errands.bench().now() - start;
        };
        const double first = timeRun();
        least = std::min(least, first - timeRun());
    }
    return std::max(least, 0.0);
}

std::string slowLoadWarning(double seconds, Os os) {
    return concat("Each new module takes ", std::lround(seconds * 1000),
                  " ms longer to load, which slows every trial; security software is probably examining it. ",
                  os == Os::MacOs ? "Add Tunewright or your terminal under Privacy & Security, Developer Tools."
                                  : "Exclude the folder of your studies from the virus scanner.");
}

} // namespace

Diagnosis diagnose(Errands& errands) {
    Diagnosis diagnosis;
    try {
        diagnosis.device = errands.hello();
    } catch (const WorkError& error) {
        diagnosis.stages.push_back({"runner", false, error.message()});
        return diagnosis;
    }
    const Target target = diagnosis.device->target;
    diagnosis.stages = tryKnownGoodKernel(errands, knownGoodBuild(target, 1, ScratchModule(target).path()));
    diagnosis.stages.insert(diagnosis.stages.begin(), {"runner", true, "starts and answers"});
    diagnosis.warnings = warningsAbout(diagnosis.device->conditions);
    if (const auto warning = emulationWarning()) {
        diagnosis.warnings.push_back(*warning);
    }
    if (diagnosis.stages.back().ok) {
        diagnosis.firstLoadSeconds = measureFirstLoad(errands, target);
        if (*diagnosis.firstLoadSeconds > slowLoadSeconds) {
            diagnosis.warnings.push_back(slowLoadWarning(*diagnosis.firstLoadSeconds, target.os));
        }
    }
    return diagnosis;
}

GpuSurvey gpusFor(const TuningOptions& options, const std::function<void()>& watcher) {
    const std::unique_ptr<Bench> bench = makeBench(benchPlanFor(options));
    Errands errands(*bench, watcher);
    return surveyGpus(errands);
}

PeerTimes tryOnnxRuntime(const std::string& setting, const std::function<void()>& watcher) {
    const std::unique_ptr<Bench> bench = makeBench({.tools = ToolSettings{.onnxRuntime = setting}});
    const TimedModels reply = Errands(*bench, watcher).measure(TimeModels{.peer = PeerModel()});
    return reply.outcome.ok() ? reply.peer : PeerTimes{.problem = peerFailureText(reply.outcome)};
}

std::string peerStateText(const PeerTimes& peer) {
    return !peer.problem.empty()  ? peer.problem
           : peer.version.empty() ? concat("The comparison with ", peerName, " is turned off.")
                                  : concat(peerName, ' ', peer.version, ", at ", peer.library);
}

Diagnosis diagnose(const std::filesystem::path& settingsFile, const std::function<void()>& watcher) {
    const std::unique_ptr<Bench> bench = makeBench({.jobs = 1});
    Errands errands(*bench, watcher);
    Diagnosis diagnosis = diagnose(errands);
    ToolSettings tools;
    try {
        diagnosis.settingsFile = settingsFileOf({.settingsFile = settingsFile});
        tools = readToolSettings(diagnosis.settingsFile);
        diagnosis.gpus = diagnosis.device ? gpusFor({.settingsFile = settingsFile}, watcher) : GpuSurvey();
    } catch (const InputError& error) {
        diagnosis.settingsError = error;
    }
    diagnosis.peer = diagnosis.device ? tryOnnxRuntime(tools.onnxRuntime, watcher) : PeerTimes();
    diagnosis.buildFunctions = surveyBuildFunctions(tools, hostTarget());
    return diagnosis;
}

} // namespace tw
