// A runner that loads nothing and only waits, to stand for devices that a test or a benchmark does not have.
// Its arguments are NAME=VALUE: wait (seconds a trial), pace (multiplies its times), cpu, target and machine.
#include "engine/base/platform/host.h"
#include "engine/base/text.h"
#include "engine/trial/messages/run_messages.h"
#include "engine/trial/messages/serve.h"

#include <chrono>
#include <map>
#include <span>
#include <thread>

using namespace tw;

namespace {

constexpr int samplesOfATrial = 5;

class SimulatedDevice {
public:
    explicit SimulatedDevice(std::span<char*> arguments) {
        for (const char* argument : arguments) {
            const std::vector<std::string> parts = split(argument, '=');
            settings_.at(parts.at(0)) = parts.at(1);
        }
    }

    RunReply operator()(const HelloRequest& /*request*/) const {
        return DeviceInfo{.cpu = settings_.at("cpu"),
                          .target = parseTarget(settings_.at("target")),
                          .machine = settings_.at("machine")};
    }

    RunReply operator()(const PrepareRequest& /*request*/) const { return PrepareReply{}; }
    RunReply operator()(const PeakRequest& /*request*/) const { return PeakReply{{}, 1e11, 1e10}; }
    RunReply operator()(const auto& request) const { return failureReply(request, {Status::LoadError}); }

    RunReply operator()(const MeasureRequest& request) const {
        waitFor(samplesOfATrial);
        const double seconds = secondsOf(request.module);
        return MeasureReply{{}, seconds, std::vector(samplesOfATrial, seconds), 1};
    }

    RunReply operator()(const RetimeRequest& request) const {
        waitFor(request.minRounds * static_cast<int>(request.modules.size()));
        RetimeReply reply;
        for (const KernelModule& module : request.modules) {
            reply.samples.emplace_back(request.minRounds, secondsOf(module));
        }
        return reply;
    }

private:
    void waitFor(int samples) const {
        std::this_thread::sleep_for(
            std::chrono::duration<double>(std::stod(settings_.at("wait")) * samples / samplesOfATrial));
    }

    /// From 1 to 2 ms, and the same for a kernel on every device but for its pace.
    double secondsOf(const KernelModule& module) const {
        const double share = std::stoi(shortHash(module.symbol).substr(12), nullptr, 16) / 65536.0;
        return (1 + share) * 1e-3 * std::stod(settings_.at("pace"));
    }

    std::map<std::string, std::string> settings_ = {{"wait", "0.05"},
                                                    {"pace", "1"},
                                                    {"cpu", "Simulated CPU"},
                                                    {"target", nameOf(hostTarget())},
                                                    {"machine", "simulated"}};
};

} // namespace

int main(int argc, char** argv) {
    const SimulatedDevice device(std::span(argv, static_cast<std::size_t>(argc)).subspan(1));
    return serveJobs([&](std::string_view request) { return encode(std::visit(device, decodeRunRequest(request))); });
}
