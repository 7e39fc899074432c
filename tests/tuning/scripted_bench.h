#pragma once

#include "engine/workers/bench.h"
#include "tests/study/scratch_folder.h"

#include <algorithm>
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
    /// How a kernel's nth run ends, from 0.
    std::function<Status(int place, int run)> status = [](int, int) { return Status::Ok; };
    /// Multiplies the samples of a side-by-side timing, by their module's position and their round.
    std::function<double(std::size_t module, int round)> noise = [](std::size_t, int) { return 1.0; };
    std::function<void()> onIdle = [] {};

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
    DeviceInfo hello() override { return {"Scripted CPU", {Isa::Avx2, Os::Linux}, 2, 2}; }
    void takeTurn(MachineUse use, const std::function<void()>& /*onWait*/) override { turn_ = use; }
    void releaseTurn() override { turn_.reset(); }
    void prepare(const std::string& /*spec*/) override {}

    void idle() override {
        spend(1);
        script_.onIdle();
    }

    std::vector<BuildReply> build(const std::vector<BuildModule>& requests, double /*timeoutSeconds*/) override {
        std::vector<BuildReply> replies;
        for (const BuildModule& request : requests) {
            script_.outOfTurn += turn_ == MachineUse::Timing ? 1 : 0;
            std::vector<Config>& configs = script_.built[request.spec];
            const auto place = std::find(configs.begin(), configs.end(), request.config) - configs.begin();
            if (place == std::ssize(configs)) {
                configs.push_back(request.config);
            }
            writeFile(request.module, "module");
            replies.push_back({{}, request.module, {std::to_string(place), "code"}});
            spend(0.03);
        }
        return replies;
    }

    MeasureReply measure(const MeasureRequest& request) override {
        if (!std::exchange(triedKnownGood_, true)) {
            return {};
        }
        script_.outOfTurn += turn_ == MachineUse::Timing ? 0 : 1;
        script_.measured.push_back(request);
        const int place = std::stoi(request.module.symbol);
        const int run = script_.runs[{request.spec, place}]++;
        const double seconds = timeOf(request.spec, place) * (run == 0 ? script_.luck(place) : 1);
        const Status status = 4 * seconds > request.timeoutSeconds ? Status::RunTimeout : script_.status(place, run);
        spend(std::min(4 * seconds + 0.005, request.timeoutSeconds));
        if (status != Status::Ok) {
            return {{status, Phase::Check, concat("Kernel ", place, " went wrong.")}};
        }
        return {{}, seconds, {seconds, seconds, seconds}, 1};
    }

    RetimeReply retime(const RetimeRequest& request) override {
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

private:
    double timeOf(const std::string& spec, int place) const {
        return script_.seconds(spec, place) * script_.slowness(static_cast<int>(script_.runs.size()));
    }

    /// In steps, as a real wait passes.
    void spend(double seconds) {
        while (seconds > 0) {
            watcher();
            script_.clock += std::min(seconds, 0.05);
            seconds -= 0.05;
        }
    }

    Script& script_;
    std::optional<MachineUse> turn_;
    bool triedKnownGood_ = false;
};

} // namespace tw::test
