#pragma once

#include "engine/runner/models/contender.h"
#include "engine/runner/models/onnx_runtime_api.h"

#include <memory>

namespace tw {

/// It stays loaded, and may change how this thread treats subnormals, so the process serves no other request.
class OnnxRuntime {
public:
    /// Throws WorkError, as do its contenders.
    explicit OnnxRuntime(const std::filesystem::path& library);

    std::string version() const { return base_->release(); }
    /// For the request's peer, on the call's inputs and cores.
    std::unique_ptr<Contender> open(const TimeModels& request, ModelCall& call) const;

private:
    const ort::ApiBase* base_ = nullptr;
    const ort::AnyFunction* table_ = nullptr;
};

} // namespace tw
