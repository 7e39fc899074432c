// Launches CUDA kernels through a runner, without Qt, so that it builds wherever the runner does.
// Usage: cuda_checks RUNNER [STAND_IN_DRIVER]. It exits with 77 where there is no GPU or no NVRTC.
#include "engine/base/error.h"
#include "engine/base/platform/work_folder.h"
#include "engine/trial/facts.h"
#include "engine/trial/messages/blocking_worker.h"
#include "engine/trial/messages/run_messages.h"
#include "engine/trial/messages/wire.h"
#include "tests/gpu/scale_kernel.h"

#include <chrono>
#include <fstream>
#include <iostream>

using namespace tw;

namespace {

constexpr int elements = 10007;

class Checks {
public:
    Checks(const std::filesystem::path& runner, WorkerSetup setup) : runner_(runner, {}), setup_(std::move(setup)) {}

    /// False if there is none.
    bool findGpu() {
        const FoundGpus found = ask(FindGpus{GpuApi::Cuda, setup_});
        std::cout << (found.gpus.empty() ? "" : found.gpus.front().identity()) << found.lack << '\n';
        call_.gpu = found.lack.empty() ? std::optional(found.gpus.at(0)) : std::nullopt;
        return call_.gpu.has_value();
    }

    void run() {
        call_.referenceModule = moduleOf(build(0, 64), 64, 256);
        const MeasureReply sound = measure(0, 128);
        expect("a sound kernel", sound.outcome, Status::Ok, "");
        require("it has a time, registers and an occupancy",
                sound.seconds > 0 && integerFrom(factOf(sound.outcome, fact::registers)) > 0 &&
                    integerFrom(factOf(sound.outcome, fact::occupancy)) > 0);
        require("it has PTX", build(0, 64).ptx.find(".entry _Z5scale") != std::string::npos);

        expect("an element left out", measure(1, 64).outcome, Status::WrongResult, "out[10006]");
        expect("a write past the end", measure(2, 64).outcome, Status::WrongResult, "index 10010");
        expect("an illegal address", measure(3, 64).outcome, Status::Crash, "error 700");
        expect("the kernel after that", measure(0, 32).outcome, Status::Ok, "");
        expect("a hang", measure(4, 64).outcome, Status::RunTimeout, "");
        expect("the kernel after that", measure(0, 256).outcome, Status::Ok, "");
        expect("too many threads for the device", measure(0, 2048).outcome, Status::InvalidConfig, "\"BLOCK <= 1024\"");
        expect("too many threads for the kernel", measure(6, 64).outcome, Status::InvalidConfig, "allows 32");
        expect("too much static shared memory", measure(7, 64).outcome, Status::InvalidConfig, "262144 bytes");
        expect("dynamic shared memory beyond 48 KB", measure(0, 64, 60 << 10).outcome, Status::Ok, "");
        expect("too much of that", measure(0, 64, 1 << 20).outcome, Status::InvalidConfig, "shared memory");
        timing_.cache = CacheMode::Flush;
        expect("a flushed cache", measure(0, 64).outcome, Status::Ok, "");

        call_.key = "another";
        call_.arguments[3].name = "absent";
        expect("a constant array that is not there", measure(0, 64).outcome, Status::LoadError,
               "no __constant__ array");
        call_.arguments[2] = Argument{
            "n", ElementType::I64, Role::Scalar, 1, toWire(std::int64_t{elements}), toWire(std::int64_t{elements})};
        expect("an argument of another size", measure(0, 64).outcome, Status::LoadError, "n, of 8 bytes");
    }

    void runOnWatchedStandIn() {
        call_.referenceModule = moduleOf(build(0, 64), 64, 256);
        const auto start = std::chrono::steady_clock::now();
        expect("a reset", measure(5, 64).outcome, Status::RunTimeout, "reset the GPU");
        require("five resets take over a minute", std::chrono::steady_clock::now() - start > std::chrono::seconds(12));
    }

    int failures = 0;

private:
    template <typename Request>
    typename Request::Reply ask(const Request& request) {
        runner_.send(FrameKind::Request, encode(RunRequest(request)));
        return std::get<typename Request::Reply>(decodeRunReply(runner_.receive([] { return false; }).value().payload));
    }

    static Launch launchOf(int threads, int sharedBytes) {
        Launch launch{Extent{(elements + threads - 1) / threads}};
        launch.block.push_back({threads, "BLOCK"});
        launch.shared.emplace_back(0, LaunchSize{sharedBytes, "SHARED"});
        return launch;
    }

    BuiltOnGpu build(int flaw, int threads, int sharedBytes = 4096) {
        const GpuProgram program{
            GpuApi::Cuda, test::scaleInCuda, {}, concat("scale<", flaw, ">"), launchOf(threads, sharedBytes)};
        return ask(BuildOnGpu{call_.gpu.value(), program, {}, 120, setup_});
    }

    std::filesystem::path moduleOf(const BuiltOnGpu& built, int threads, int sharedBytes) {
        std::filesystem::path file = folder_.path() / concat(++modules_);
        std::ofstream(file, std::ios::binary)
            << toWire(GpuProgram{GpuApi::Cuda, built.binary, {}, built.symbol, launchOf(threads, sharedBytes)});
        return file;
    }

    MeasureReply measure(int flaw, int threads, int sharedBytes = 4096) {
        const BuiltOnGpu built = build(flaw, threads, sharedBytes);
        if (!built.outcome.ok()) {
            return {built.outcome};
        }
        return ask(MeasureRequest{.module = KernelModule{moduleOf(built, threads, sharedBytes)},
                                  .timing = timing_,
                                  .timeoutSeconds = flaw == 4 ? 3.0 : 60,
                                  .setup = setup_,
                                  .call = call_});
    }

    void require(const std::string& what, bool holds) {
        std::cout << (holds ? "ok      " : "FAILED  ") << what << '\n';
        failures += holds ? 0 : 1;
    }

    void expect(const std::string& what, const Outcome& outcome, Status status, std::string_view words) {
        require(concat(what, ": ", nameOf(outcome.status), " ", outcome.message,
                       outcome.status == status ? "" : outcome.log),
                outcome.status == status && outcome.message.find(words) != std::string::npos);
    }

    BlockingWorker runner_;
    WorkerSetup setup_;
    WorkFolder folder_;
    int modules_ = 0;
    TimingOptions timing_;
    KernelCall call_{
        "key", "scale",
        std::vector{
            Argument{"out", ElementType::F32, Role::Output, elements},
            Argument{"in", ElementType::F32, Role::Input, elements, toWire(-1.0F), toWire(1.0F)},
            Argument{"n", ElementType::I32, Role::Scalar, 1, toWire(elements), toWire(elements)},
            Argument{
                .name = "factor", .low = toWire(3.0F), .high = toWire(3.0F), .isConstant = true, .isPassed = false}}};
};

} // namespace

int main(int argc, char** argv) try {
    WorkerSetup setup;
    if (argc > 2) {
        setup.environment.emplace_back("TUNEWRIGHT_CUDA", argv[2]);
    }
    Checks checks(argv[1], setup);
    if (!checks.findGpu()) {
        return 77;
    }
    checks.run();
    if (argc > 2) {
        setup.environment.emplace_back("STAND_IN_WATCHDOG", "1");
        Checks watched(argv[1], setup);
        watched.findGpu();
        watched.runOnWatchedStandIn();
        checks.failures += watched.failures;
    }
    return checks.failures == 0 ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
