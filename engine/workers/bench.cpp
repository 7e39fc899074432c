#include "engine/workers/bench.h"

#include "engine/base/platform/clock.h"
#include "engine/base/platform/cores.h"
#include "engine/base/platform/onnx_runtime_library.h"
#include "engine/base/platform/work_folder.h"
#include "engine/base/text.h"
#include "engine/trial/blas.h"
#include "engine/workers/build_pool.h"
#include "engine/workers/device.h"
#include "engine/workers/devices/device_pool.h"
#include "engine/workers/errands.h"
#include "engine/workers/machine_turn.h"

#include <QEventLoop>
#include <QTimer>
#include <algorithm>
#include <cmath>
#include <utility>

namespace tw {
namespace {

class WorkerBench final : public Bench {
public:
    explicit WorkerBench(BenchPlan plan)
        : plan_(std::move(plan)), jobs_(plan_.jobs.value_or(static_cast<int>(usableCores().size()))) {
        tick_.callOnTimeout(&loop_, &QEventLoop::quit);
        tick_.start(50);
    }

    double now() override { return awakeSeconds(); }

    BuildFunction buildFunction(BuildInput input, const Target& target, const std::string& compiler) override {
        const std::pair key(input, concat(nameOf(target), " ", compiler));
        if (!functions_.contains(key)) {
            functions_.emplace(key, resolveBuildFunction(plan_.buildFunction, plan_.tools, input, target, compiler));
        }
        return functions_.at(key);
    }

    Gpu gpuFor(const GpuNeed& need) override {
        if (!found_.contains(need.api)) {
            found_[need.api] = Errands(*this).measure(FindGpus{need.api}, {"start"});
        }
        return gpu_.emplace(chooseGpu(found_.at(need.api), need, DeviceName(plan_.deviceName), plan_.preferredCpu));
    }

    WorkerSetup workerSetup() const override { return plan_.tools.worker; }

    bool takeTurn(MachineUse use) override {
        if (!turn_) {
            turn_.emplace(plan_.study).noticed = plan_.noticed;
            turn_->granted = [this] { loop_.quit(); };
        }
        return turn_->take(use);
    }

    void releaseTurn() override {
        if (turn_) {
            turn_->release();
        }
    }

    void build(BuildModule request, double timeoutSeconds, const std::string& task, Built done) override {
        if (request.kernel || request.isOfOperator()) {
            request.function = buildFunction(request.kernel ? BuildInput::Source : BuildInput::Operator, request.target,
                                             request.kernel ? request.kernel->compiler : "");
        }
        if (request.kernel || request.gpu) {
            (request.gpu ? request.gpu->surroundings : request.kernel->surroundings) += setupIdentity_;
        }
        const Built built = logBuild(task, done);
        request.gpu ? buildForGpu(request, timeoutSeconds, built) : builders().build(request, timeoutSeconds, built);
    }

    void buildModel(const BuildModel& request, Built done) override {
        builders().build(withBlasOf(*this, request), HUGE_VAL, logBuild({}, done));
    }

    void run(RunRequest request, std::optional<int> device, const JobLabel& label, Answered done) override {
        const auto answered = [this, done](RunReply reply, int by) {
            deliver([done, by, reply = std::move(reply)]() mutable { done(std::move(reply), by); });
        };
        startDevices();
        if (!std::holds_alternative<HelloRequest>(request)) {
            std::visit([this](auto& kind) { addSetup(kind); }, request);
            timeAlone(request, device, label, answered);
        } else if (pool_) {
            pool_->hello([answered](DeviceInfo info) { answered(std::move(info), 0); });
        } else {
            local_->submit(request, [answered](RunReply reply) { answered(std::move(reply), 0); });
        }
    }

    void prepare(const std::string& spec, const std::string& task) override {
        const PrepareRequest request{spec, plan_.tools.worker};
        startDevices();
        if (pool_) {
            pool_->prepare(request);
        } else {
            // If it fails, so will the trial, which has a place for the reason.
            submit(request, {}, {"prepare", task}, [](const RunReply&, int) {});
        }
    }

    void wait() override {
        if (arrived_.empty()) {
            loop_.exec();
        }
        for (const auto& start : std::exchange(postponed_, {})) {
            start();
        }
        while (!arrived_.empty()) {
            const std::function<void()> callback = std::move(arrived_.front());
            arrived_.pop_front();
            callback();
        }
    }

    void abandon() override {
        if (builders_) {
            builders_->cancelAll();
        }
        for (std::optional<Device>* others : {&gpuBuilders_, &programs_}) {
            if (*others) {
                (*others)->cancelAll();
            }
        }
        if (pool_) {
            pool_->cancelAll();
        } else if (local_) {
            local_->cancelAll();
        }
        postponed_.clear();
        arrived_.clear();
        builderLog_.abandonAll();
        deviceLog_.abandonAll();
        releaseTurn();
    }

    void releaseDevices() override {
        if (pool_) {
            pool_->release();
        }
    }

    BenchCapacity capacity() const override {
        if (!pool_) {
            return {jobs_};
        }
        return {jobs_, std::max(pool_->usableDevices(), 1),
                std::ranges::none_of(pool_->statuses(), &DeviceStatus::onThisMachine)};
    }

    std::vector<DeviceStatus> deviceStatuses() const override {
        return pool_ ? pool_->statuses() : std::vector<DeviceStatus>();
    }

    std::vector<WorkerProgress> workers() const override {
        std::vector<WorkerProgress> all;
        builderLog_.addWorkersTo(all);
        deviceLog_.addWorkersTo(all);
        return all;
    }

    std::string printedSoFar() const override {
        return concat(builders_ ? builders_->printedSoFar() : "", programs_ ? programs_->printedSoFar() : "");
    }

    std::vector<WorkerSpan> takeSpans() override {
        const std::deque<WorkerSpan> spans = std::exchange(spans_, {});
        return {spans.begin(), spans.end()};
    }

private:
    /// Callbacks are kept for wait(), since their exceptions must not pass through Qt's event handling.
    void deliver(std::function<void()> callback) {
        arrived_.push_back(std::move(callback));
        loop_.quit();
    }

    FailureHandler failureHandler() {
        return [this](const WorkError& error) { deliver([error] { throw WorkError(error); }); };
    }

    void keep(const std::optional<WorkerSpan>& span) {
        constexpr std::size_t mostSpans = 4096;
        if (span) {
            spans_.push_back(*span);
        }
        if (spans_.size() > mostSpans) {
            spans_.pop_front();
        }
    }

    /// Gives what is to be called when the build ends.
    Built logBuild(const std::string& task, const Built& done) {
        nameBuilders();
        builderLog_.submitted(++lastJob_, {"build", task});
        return [this, job = lastJob_, done](BuildReply reply) {
            keep(builderLog_.ended(job, !reply.outcome.ok()));
            deliver([done, reply = std::move(reply)]() mutable { done(std::move(reply)); });
        };
    }

    BuildPool& builders() {
        if (!builders_) {
            builders_.emplace(jobs_, failureHandler()).warmUp();
        }
        return *builders_;
    }

    /// The one of this machine's workers that times such a request.
    Device& localDeviceFor(const RunRequest& request) {
        const auto* one = std::get_if<MeasureRequest>(&request);
        const auto* several = std::get_if<RetimeRequest>(&request);
        const bool isOfProgram = one != nullptr ? one->program.has_value() : several != nullptr && several->program;
        if (isOfProgram && !programs_) {
            programs_.emplace(failureHandler(),
                              WorkerCommand{localBuilder().program, {std::string(programRunnerArgument)}});
        }
        return isOfProgram ? *programs_ : *local_;
    }

    void nameBuilders() {
        if (std::exchange(hasNamedBuilders_, true)) {
            return;
        }
        std::vector<std::string> names;
        for (int number = 1; number <= jobs_; ++number) {
            names.push_back(concat("builder ", number));
        }
        builderLog_ = WorkerLog(names, false, true);
    }

    void startDevices() {
        if (plan_.devices.empty() && !local_) {
            local_.emplace(failureHandler());
            deviceLog_ = WorkerLog({std::string(localDeviceKey)}, true, true);
        } else if (!plan_.devices.empty() && !pool_) {
            pool_.emplace(plan_.devices, failureHandler(), DevicePoolOptions{.preferredCpu = plan_.preferredCpu});
            pool_->onNotice(plan_.noticed);
            deviceLog_ = WorkerLog(transformed(pool_->statuses(), &DeviceStatus::name), true, false);
        }
    }

    /// On another machine, the runner that times also builds.
    void buildForGpu(const BuildModule& request, double timeoutSeconds, const Built& built) {
        const GpuBuild& build = *request.gpu;
        if (!build.mistake.empty()) {
            built({Outcome{Status::InvalidConfig, Phase::Schedule, build.mistake}});
            return;
        }
        const BuildOnGpu job{gpu_.value(), build.program, build.arguments, timeoutSeconds, setupForGpus()};
        const auto finish = [request, gpu = *gpu_, built](RunReply reply, int /*member*/ = 0) {
            built(finishGpuBuild(request, gpu, std::get<BuiltOnGpu>(std::move(reply))));
        };
        if (pool_) {
            pool_->submit(job, std::nullopt, finish);
            return;
        }
        if (!gpuBuilders_) {
            gpuBuilders_.emplace(failureHandler(), localRunner(), jobs_);
        }
        gpuBuilders_->submit(job, finish);
    }

    /// This machine's runners share one cache, through which the builders' work reaches the one that times.
    WorkerSetup setupForGpus() {
        const auto folder = [this] { return (driverCache_ ? *driverCache_ : driverCache_.emplace()).path(); };
        return pool_ ? plan_.tools.worker : withDriverCaches(plan_.tools.worker, folder);
    }

    void addSetup(auto& request) {
        if constexpr (requires { request.setup; }) {
            request.setup = plan_.tools.worker;
        }
        if constexpr (requires { request.peer; }) {
            // Another machine has its own, and the setting's path means nothing there.
            if (request.peer && (!pool_ || plan_.tools.onnxRuntime == noOnnxRuntime)) {
                request.peer->setting = plan_.tools.onnxRuntime;
            }
        }
        if constexpr (requires { request.call; }) {
            if (request.call && request.call->gpu) {
                request.call->gpu = gpu_.value();
                request.setup = setupForGpus();
            }
            for (const auto& [use, function] : functions_) {
                // GCC for Windows keeps its run-time libraries, such as OpenMP's, beside itself.
                if (request.call && local_ && !function.compiler.command.empty()) {
                    std::vector<std::string>& folders = request.call->libraryFolders;
                    folders.insert(folders.begin(), pathText(pathFromText(function.compiler.command[0]).parent_path()));
                }
            }
        }
    }

    void submit(const RunRequest& request, std::optional<int> device, const JobLabel& label, const Answered& done) {
        const std::uint64_t job = ++lastJob_;
        deviceLog_.submitted(job, label);
        const auto answered = [this, job, done](RunReply reply, int by = 0) {
            keep(deviceLog_.ended(job, !outcomeIn(reply)->ok()));
            done(std::move(reply), by);
        };
        if (pool_) {
            pool_->submit(request, device, answered, [this, job](int member) { deviceLog_.began(job, member); });
        } else {
            localDeviceFor(request).submit(request, answered);
        }
    }

    /// What was timed beside another tuner is timed again in a new turn, but not without end.
    void timeAlone(const RunRequest& request, std::optional<int> device, const JobLabel& label, const Answered& done,
                   int repeatsLeft = 3) {
        if (turn_ && !turn_->allowsTiming()) {
            postponed_.emplace_back([=, this] { timeAlone(request, device, label, done, repeatsLeft); });
            return;
        }
        const int renewals = turn_ ? turn_->renewals() : 0;
        submit(request, device, label, [=, this](RunReply reply, int by) {
            if (repeatsLeft > 0 && turn_ && (!turn_->allowsTiming() || turn_->renewals() != renewals)) {
                timeAlone(request, device, label, done, repeatsLeft - 1);
            } else {
                done(std::move(reply), by);
            }
        });
    }

    BenchPlan plan_;
    int jobs_;
    std::string setupIdentity_ = identityOf(plan_.tools.worker);
    QEventLoop loop_;
    QTimer tick_;
    std::deque<std::function<void()>> arrived_;
    std::map<std::pair<BuildInput, std::string>, BuildFunction> functions_;
    std::optional<MachineTurn> turn_;
    /// Timings that wait for the turn.
    std::vector<std::function<void()>> postponed_;
    std::uint64_t lastJob_ = 0;
    bool hasNamedBuilders_ = false;
    WorkerLog builderLog_;
    WorkerLog deviceLog_;
    std::deque<WorkerSpan> spans_;
    std::map<GpuApi, FoundGpus> found_;
    std::optional<Gpu> gpu_;
    std::optional<WorkFolder> driverCache_;
    std::optional<BuildPool> builders_;
    std::optional<Device> gpuBuilders_;
    std::optional<Device> programs_;
    /// One of these two times kernels.
    std::optional<Device> local_;
    std::optional<DevicePool> pool_;
};

} // namespace

BuildModel withBlasOf(Bench& bench, BuildModel request) {
    for (ModelKernel& kernel : request.kernels) {
        kernel.blas =
            callsBlas(kernel.config) ? bench.buildFunction(BuildInput::Operator, request.target, "").blas : "";
    }
    return request;
}

std::unique_ptr<Bench> makeBench(BenchPlan plan) {
    return std::make_unique<WorkerBench>(std::move(plan));
}

} // namespace tw
