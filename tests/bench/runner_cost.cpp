// For each operator's baseline: what a trial costs in the runner, and how the time that it reports compares with a
// plain loop over the same module in this program, on ordinary memory. Arguments replace the list of operators.

#include "engine/base/platform/clock.h"
#include "engine/base/platform/host.h"
#include "engine/base/platform/shared_library.h"
#include "engine/base/text.h"
#include "engine/compiler/families/schedule_space.h"
#include "engine/runner/reference.h"
#include "engine/trial/statistics.h"
#include "engine/workers/build_pool.h"
#include "engine/workers/device.h"

#include <QCoreApplication>
#include <QEventLoop>
#include <QTemporaryDir>

#include <array>
#include <cstdio>

using namespace tw;

namespace {

constexpr int rounds = 15;

struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
};

std::vector<const void*> addressesOf(const std::vector<std::vector<float>>& tensors) {
    std::vector<const void*> addresses(tensors.size());
    std::ranges::transform(tensors, addresses.begin(), [](const std::vector<float>& tensor) { return tensor.data(); });
    return addresses;
}

/// What a user would write.
double timePlainly(const KernelModule& kernel, const Operator& op) {
    const SharedLibrary library(kernel.file);
    const Operands operands = randomOperands(op);
    const std::vector<const void*> inputs = addressesOf(operands.inputs);
    std::vector<float> result(outputOf(op).elements());
    void* const output = result.data();
    std::vector<Line> packed(library.function<std::size_t()>(kernel.symbol + "_packed_bytes")() / sizeof(Line) + 1);
    std::vector<Line> scratch(library.function<std::size_t()>(kernel.symbol + "_scratch_bytes")() / sizeof(Line) + 1);
    library.function<void(const void* const*, void*)>(kernel.symbol + "_pack")(addressesOf(operands.constants).data(),
                                                                               packed.data());
    const auto run = library.function<void(const void* const*, void* const*, const void*, void*, const void*)>(
        kernel.symbol + "_run");
    const auto timeCalls = [&](int calls) {
        const double start = awakeSeconds();
        for (int call = 0; call < calls; ++call) {
            run(inputs.data(), &output, packed.data(), scratch.data(), nullptr);
        }
        return (awakeSeconds() - start) / calls;
    };
    timeCalls(1);
    return timeCalls(1 + static_cast<int>(0.03 / timeCalls(3)));
}

KernelModule buildBaseline(const Operator& op, const std::filesystem::path& folder) {
    const Space space = scheduleSpace(op, {hostTarget()});
    const BuildReply built = buildNow(BuildModule{specOf(op), space.configAt(space.baseline), hostTarget(), 1,
                                                  folder / concat(taskIdOf(op), sharedLibrarySuffix(hostTarget().os))});
    if (!built.outcome.ok()) {
        qFatal("%s", built.outcome.message.c_str());
    }
    return {built.module, built.object.symbol};
}

struct TimedTrial {
    double kernelSeconds = 0;
    double trialSeconds = 0;
};

TimedTrial runTrial(Device& device, const MeasureRequest& request) {
    QEventLoop loop;
    TimedTrial trial;
    const double start = awakeSeconds();
    device.ask(request, [&](const MeasureReply& reply) {
        if (!reply.outcome.ok()) {
            qFatal("%s", reply.outcome.message.c_str());
        }
        trial = {*reply.seconds, awakeSeconds() - start};
        loop.quit();
    });
    loop.exec();
    return trial;
}

void report(Device& device, const std::string& spec, const std::filesystem::path& folder) {
    const Operator op = parseOperator(spec);
    const MeasureRequest warm{spec, 1, buildBaseline(op, folder)};
    MeasureRequest cold = warm;
    cold.timing.cache = CacheMode::ColdWeights;
    const double first = runTrial(device, warm).trialSeconds;

    std::vector<double> trials, reported, coldReported, plain;
    for (int round = 0; round < rounds; ++round) {
        const TimedTrial trial = runTrial(device, warm);
        trials.push_back(trial.trialSeconds);
        reported.push_back(trial.kernelSeconds);
        coldReported.push_back(runTrial(device, cold).kernelSeconds);
        plain.push_back(timePlainly(warm.module, op));
    }
    std::printf("%9.1f %9.1f %12.2f %10.3f %9.3f  %s\n", first * 1e3, medianOf(trials) * 1e3, medianOf(reported) * 1e6,
                compareRounds(reported, plain).ratio, compareRounds(coldReported, reported).ratio, spec.c_str());
}

} // namespace

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    std::vector<std::string> specs(argv + 1, argv + argc);
    if (specs.empty()) {
        specs = {"matmul:m=32,n=32,k=32",
                 "dense:m=256,n=256,k=256",
                 "dense:m=128,n=768,k=768",
                 "dense:m=1,n=256,k=256",
                 "matmul:m=127,n=255,k=509",
                 "conv2d:h=56,w=56,ci=64,co=64,k=3,pad=1,bias=1,act=relu",
                 "conv2d:h=112,w=112,ci=32,co=32,k=3,pad=1,groups=32"};
    }
    try {
        const QTemporaryDir folder;
        Device device([](const WorkError& error) { qFatal("%s", error.what()); });
        std::puts(" first ms  trial ms  reported us   to plain cold/warm");
        for (const std::string& spec : specs) {
            report(device, spec, pathFromText(folder.path().toStdString()));
        }
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
