#include "engine/runner/models/onnx_runtime.h"

#include "engine/base/error.h"
#include "engine/base/platform/environment.h"
#include "engine/base/platform/shared_library.h"
#include "engine/base/platform/work_folder.h"
#include "engine/base/text.h"
#include "engine/trial/tensor.h"

#include <algorithm>
#include <thread>

namespace tw {
namespace {

[[noreturn]] void refuseAsPeer(std::string_view reason) {
    throw WorkError("peer_refused", concat("ONNX Runtime cannot run the model: ", trimmed(reason)));
}

template <typename Object>
using OrtOwned = std::unique_ptr<Object, void (*)(Object*)>;

class OnnxRuntimeSession final : public Contender {
public:
    OnnxRuntimeSession(const ort::AnyFunction* table, const TimeModels& request, ModelCall& call)
        : table_(table), model_(*request.peer), outputBytes_(request.outputBytes), cores_(call.threads.cores()),
          environment_(make<ort::CreateEnv, ort::ReleaseEnv, ort::Environment>(ort::logFatalOnly, "tunewright")),
          session_(openSession()) {
        const auto memory = make<ort::CreateCpuMemoryInfo, ort::ReleaseMemoryInfo, ort::MemoryInfo>(
            ort::deviceAllocator, ort::defaultMemory);
        for (const PeerTensor& input : model_.inputs) {
            const std::span<std::byte> bytes = call.buffers.at(inputs_.size()).bytes();
            inputs_.push_back(make<ort::CreateTensorWithDataAsOrtValue, ort::ReleaseValue, ort::Value>(
                memory.get(), bytes.data(), bytes.size(), input.shape.data(), input.shape.size(), input.onnxType));
            inputValues_.push_back(inputs_.back().get());
        }
    }

    int computeOutputs(std::vector<std::string>& outputs) override {
        for (const OrtOwned<ort::Value>& value : results()) {
            const PeerTensor& wanted = model_.outputs[outputs.size()];
            const auto info =
                make<ort::GetTensorTypeAndShape, ort::ReleaseTensorTypeAndShapeInfo, ort::TensorInfo>(value.get());
            int type = 0;
            std::size_t elements = 0;
            void* data = nullptr;
            ask<ort::GetTensorElementType>(info.get(), &type);
            ask<ort::GetTensorShapeElementCount>(info.get(), &elements);
            ask<ort::GetTensorMutableData>(value.get(), &data);
            if (type != wanted.onnxType || elements != TensorType{.shape = wanted.shape}.elements()) {
                throw WorkError("peer_refused", concat("ONNX Runtime gives the output '", wanted.name,
                                                       "' another type or size than Tunewright does."));
            }
            const auto bytes = static_cast<std::size_t>(outputBytes_.at(outputs.size()));
            outputs.emplace_back(bytes == 0 ? "" : static_cast<const char*>(data), bytes);
        }
        return ModelRan;
    }

    /// It plans its memory in the first run, and allocates that in the second.
    int prepare() override {
        run();
        run();
        return ModelRan;
    }

    void run() override { results(); }

private:
    template <typename Function, typename... Arguments>
    void ask(Arguments... arguments) const {
        if (const OrtOwned<ort::Status> status{Function::in(table_)(arguments...), ort::ReleaseStatus::in(table_)}) {
            refuseAsPeer(ort::GetErrorMessage::in(table_)(status.get()));
        }
    }

    template <typename Create, typename Release, typename Object, typename... Arguments>
    OrtOwned<Object> make(Arguments... arguments) const {
        Object* object = nullptr;
        ask<Create>(arguments..., &object);
        return {object, Release::in(table_)};
    }

    OrtOwned<ort::Session> openSession() {
        ask<ort::DisableTelemetryEvents>(environment_.get());
        const auto owned = make<ort::CreateSessionOptions, ort::ReleaseSessionOptions, ort::SessionOptions>();
        ort::SessionOptions* options = owned.get();
        ask<ort::SetSessionGraphOptimizationLevel>(options, model_.optimises ? ort::optimiseAll : ort::optimiseNothing);
        ask<ort::SetIntraOpNumThreads>(options, static_cast<int>(cores_.size()));
        // Our kernels flush subnormals, so a fair race lets it do so too. A reference keeps them.
        ask<ort::AddSessionConfigEntry>(options, "session.set_denormal_as_zero", model_.optimises ? "1" : "0");
        // Its threads spin within a run, as they do by default, but not on into another contender's turn.
        ask<ort::AddSessionConfigEntry>(options, "session.force_spinning_stop", "1");
        ask<ort::SetCustomCreateThreadFn>(options, startThread);
        ask<ort::SetCustomThreadCreationOptions>(options, this);
        ask<ort::SetCustomJoinThreadFn>(options, joinThread);
        const std::filesystem::path file = fileBesideItsWeights();
        return make<ort::CreateSession, ort::ReleaseSession, ort::Session>(environment_.get(), file.c_str(), options);
    }

    /// Each gets the core of our pool's thread of the same number. Otherwise all would inherit the caller's one core.
    static const void* startThread(void* self, void (*work)(void*), void* argument) {
        auto& session = *static_cast<OnnxRuntimeSession*>(self);
        return new std::thread(
            [core = session.cores_[++session.threadsStarted_ % session.cores_.size()], work, argument] {
                pinThread(core);
                work(argument);
            });
    }

    static void joinThread(const void* handle) {
        const std::unique_ptr<std::thread> thread(static_cast<std::thread*>(const_cast<void*>(handle)));
        thread->join();
    }

    /// A device is sent files without their names.
    std::filesystem::path fileBesideItsWeights() {
        std::error_code error;
        const auto isInPlace = [&](const auto& weights) {
            return std::filesystem::equivalent(model_.file.parent_path() / pathFromText(weights.first), weights.second,
                                               error);
        };
        return std::ranges::all_of(model_.weightFiles, isInPlace) ? model_.file
                                                                  : copyModelInto(copies_.emplace().path(), model_);
    }

    std::vector<OrtOwned<ort::Value>> results() {
        std::vector<ort::Value*> values(outputNames_.size());
        ask<ort::Run>(session_.get(), nullptr, inputNames_.data(), inputValues_.data(), inputValues_.size(),
                      outputNames_.data(), values.size(), values.data());
        return transformed(
            values, [this](ort::Value* value) { return OrtOwned<ort::Value>(value, ort::ReleaseValue::in(table_)); });
    }

    static std::vector<const char*> namesOf(const std::vector<PeerTensor>& tensors) {
        return transformed(tensors, [](const PeerTensor& tensor) { return tensor.name.c_str(); });
    }

    const ort::AnyFunction* table_;
    const PeerModel& model_;
    const std::vector<std::int64_t>& outputBytes_;
    std::vector<Core> cores_;
    std::size_t threadsStarted_ = 0;
    std::vector<const char*> inputNames_ = namesOf(model_.inputs), outputNames_ = namesOf(model_.outputs);
    std::optional<WorkFolder> copies_;
    OrtOwned<ort::Environment> environment_;
    OrtOwned<ort::Session> session_;
    std::vector<OrtOwned<ort::Value>> inputs_;
    std::vector<const ort::Value*> inputValues_;
};

} // namespace

OnnxRuntime::OnnxRuntime(const std::filesystem::path& library) {
    // Some builds report as they start, before they can be told not to.
    setEnvironmentVariable("ORT_DISABLE_TELEMETRY", "1");
    try {
        static const SharedLibrary* loaded = nullptr;
        loaded = new SharedLibrary(SharedLibrary::OfSystem{pathText(library)});
        base_ = loaded->function<const ort::ApiBase*()>("OrtGetApiBase")();
    } catch (const WorkError& error) {
        throw WorkError("missing_peer", concat("'", library, "' cannot be loaded as ONNX Runtime (", error.what(),
                                               "); install that again, or name another."));
    }
    table_ = base_->tableFor(ort::apiVersion);
    if (table_ == nullptr) {
        throw WorkError("missing_peer", concat("ONNX Runtime ", version(), " at '", library, "' is older than 1.",
                                               ort::apiVersion, "; run 'pip install --upgrade onnxruntime'."));
    }
}

std::unique_ptr<Contender> OnnxRuntime::open(const TimeModels& request, ModelCall& call) const {
    return std::make_unique<OnnxRuntimeSession>(table_, request, call);
}

} // namespace tw
