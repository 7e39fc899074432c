#pragma once

#include "engine/workers/bench.h"
#include "tests/study/scratch_folder.h"

#include <algorithm>
#include <deque>
#include <numeric>

namespace tw::test {

/// A machine whose kernels and clock follow a script, for what a real one cannot be made to do on cue.
struct Script {
    /// A kernel's true time, by its task's spec and by the order in which the task's configs were first built.
    std::function<double(const std::string& spec, int place)> seconds = [](const std::string&, int place) {
        return place == 0 ? 1e-3 : 1.2e-3;
    };
    /// Multiplies every time, by the number of distinct kernels measured so far.
    std::function<double(int measured)> slowness = [](int) { return 1.0; };
    /// Multiplies a kernel's first measurement alone.
    std::function<double(int place)> luck = [](int) { return 1.0; };
    /// If set, it replaces `seconds` within a whole model.
    std::function<double(const std::string& spec, int place)> inPlace;
    /// Multiplies the time of a whole model that has other configs than the baselines, but not that of its steps.
    double slownessTogether = 1;
    double modelBuildSeconds = 0.5;
    double peakFlops = 0;
    Outcome knownGood;
    /// How a kernel's nth run ends, from 0.
    std::function<Status(int place, int run)> status = [](int, int) { return Status::Ok; };
    /// Multiplies the samples of a side-by-side timing, by their module's position and their round.
    std::function<double(std::size_t module, int round)> noise = [](std::size_t, int) { return 1.0; };
    std::function<void()> onIdle = [] {};
    /// Called as each wait begins. If it returns true, the wait ends at once.
    std::function<bool()> interrupts = [] { return false; };

    double clock = 0;
    std::map<std::string, std::vector<Config>> built;
    std::map<std::pair<std::string, int>, int> runs;
    std::vector<MeasureRequest> measured;
    /// Builds and timings made without the turn for them.
    int outOfTurn = 0;
};

class ScriptedBench final : public Bench {
public:
    explicit ScriptedBench(Script& script) : script_(script) {}

    double now() override { return script_.clock; }

    bool takeTurn(MachineUse use) override {
        turn_ = use;
        return true;
    }
    void releaseTurn() override { turn_.reset(); }
    void abandon() override { jobs_.clear(); }

    void build(BuildModule request, double /*timeoutSeconds*/, const std::string& /*task*/, Built done) override {
        jobs_.emplace_back([=, this] { return [done, reply = built(request)] { done(reply); }; });
    }

    void buildModel(const BuildModel& request, Built done) override {
        jobs_.emplace_back([=, this] {
            script_.outOfTurn += turn_ == MachineUse::Timing ? 1 : 0;
            models_[request.sharedLibrary] = request;
            spend(script_.modelBuildSeconds);
            return [done] { done({}); };
        });
    }

    void run(RunRequest request, std::optional<int> /*device*/, const JobLabel& /*label*/, Answered done) override {
        jobs_.emplace_back([=, this] { return [done, reply = answer(request)] { done(reply, 0); }; });
    }

    /// One job at a time, whose time passes in steps, as in a real wait.
    void wait() override {
        if (script_.interrupts()) {
            return;
        }
        if (jobs_.empty()) {
            script_.clock += 1;
            script_.onIdle();
            return;
        }
        Job& job = jobs_.front();
        if (!job.finish) {
            secondsLeft_ = 0;
            job.finish = job.start();
        }
        script_.clock += std::min(secondsLeft_, 0.05);
        secondsLeft_ -= 0.05;
        if (secondsLeft_ <= 0) {
            const std::function<void()> finish = job.finish;
            jobs_.pop_front();
            finish();
        }
    }

private:
    struct Job {
        explicit Job(std::function<std::function<void()>()> start) : start(std::move(start)) {}
        std::function<std::function<void()>()> start;
        std::function<void()> finish;
    };

    BuildReply built(const BuildModule& request) {
        script_.outOfTurn += turn_ == MachineUse::Timing ? 1 : 0;
        std::vector<Config>& configs = script_.built[request.spec];
        const auto place = std::find(configs.begin(), configs.end(), request.config) - configs.begin();
        if (place == std::ssize(configs)) {
            configs.push_back(request.config);
        }
        writeFile(request.module, "module");
        spend(0.03);
        return {{}, request.module, {std::to_string(place), "code"}};
    }

    RunReply answer(const RunRequest& request) {
        if (const auto* one = std::get_if<MeasureRequest>(&request)) {
            return measure(*one);
        }
        if (const auto* several = std::get_if<RetimeRequest>(&request)) {
            return retime(*several);
        }
        if (std::holds_alternative<PeakRequest>(request)) {
            return PeakReply{{}, script_.peakFlops};
        }
        if (const auto* models = std::get_if<TimeModels>(&request)) {
            return timeModels(*models);
        }
        return DeviceInfo{"Scripted CPU", {Isa::Avx2, Os::Linux}, 2, 2};
    }

    MeasureReply measure(const MeasureRequest& request) {
        if (!std::exchange(triedKnownGood_, true)) {
            return {script_.knownGood};
        }
        script_.outOfTurn += turn_ == MachineUse::Timing ? 0 : 1;
        script_.measured.push_back(request);
        const int place = std::stoi(request.module.symbol);
        const int run = script_.runs[{request.spec, place}]++;
        const double seconds = timeOf(request.spec, place) * (run == 0 ? script_.luck(place) : 1);
        const Status status = 4 * seconds > request.timeoutSeconds ? Status::RunTimeout : script_.status(place, run);
        spend(std::min(4 * seconds + 0.005, request.timeoutSeconds));
        if (status != Status::Ok) {
            return {{status, status == Status::LoadError ? Phase::Load : Phase::Check,
                     concat("Kernel ", place, " went wrong.")}};
        }
        return {{}, seconds, {seconds, seconds, seconds}, 1};
    }

    RetimeReply retime(const RetimeRequest& request) {
        script_.outOfTurn += turn_ == MachineUse::Timing ? 0 : 1;
        std::vector<double> times;
        for (const KernelModule& module : request.modules) {
            const int place = std::stoi(module.symbol);
            if (const Status status = script_.status(place, script_.runs[{request.spec, place}]++);
                status != Status::Ok) {
                return {{status, Phase::Check, "It went wrong."}, static_cast<int>(times.size())};
            }
            times.push_back(timeOf(request.spec, place));
        }
        const double round = std::accumulate(times.begin(), times.end(), 0.002 * static_cast<double>(times.size()));
        const int rounds =
            std::clamp(static_cast<int>(request.budgetSeconds / round), request.minRounds, request.maxRounds);
        spend((rounds + 2) * round);
        RetimeReply reply;
        for (const double seconds : times) {
            std::vector<double>& samples = reply.samples.emplace_back(rounds, seconds);
            for (int index = 0; index < rounds; ++index) {
                samples[index] *= script_.noise(reply.samples.size() - 1, index);
            }
        }
        return reply;
    }

    /// Each step of the model must be one call of a kernel of its own.
    TimedModels timeModels(const TimeModels& request) {
        script_.outOfTurn += turn_ == MachineUse::Timing ? 0 : 1;
        const auto rounds = static_cast<std::size_t>(request.leastRounds);
        TimedModels reply;
        for (const ModelPass& pass : request.passes) {
            ModelTimes& times = reply.passes.emplace_back();
            double sum = 0;
            for (const ModelKernel& kernel : models_.at(pass.library).kernels) {
                const std::vector<Config>& configs = script_.built[kernel.spec];
                const auto place = static_cast<int>(std::ranges::find(configs, kernel.config) - configs.begin());
                const double seconds = (script_.inPlace ? script_.inPlace : script_.seconds)(kernel.spec, place);
                times.stepSeconds.emplace_back(rounds, seconds);
                sum += seconds;
            }
            times.stepSeconds.resize(pass.steps.size(), std::vector(rounds, 1e-9));
            times.seconds.assign(rounds, sum * (reply.passes.size() > 1 ? script_.slownessTogether : 1));
            times.outputs =
                transformed(request.outputBytes, [](std::int64_t bytes) { return std::string(bytes, '\0'); });
            spend(2 * sum * request.leastRounds);
        }
        spend(std::max(0.0, request.seconds - secondsLeft_));
        return reply;
    }

    double timeOf(const std::string& spec, int place) const {
        return script_.seconds(spec, place) * script_.slowness(static_cast<int>(script_.runs.size()));
    }

    void spend(double seconds) { secondsLeft_ += seconds; }

    Script& script_;
    std::optional<MachineUse> turn_;
    std::deque<Job> jobs_;
    std::map<std::filesystem::path, BuildModel> models_;
    double secondsLeft_ = 0;
    bool triedKnownGood_ = false;
};

} // namespace tw::test
