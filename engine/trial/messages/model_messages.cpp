#include "engine/trial/messages/model_messages.h"

#include "engine/trial/messages/wire.h"

#include <new>

namespace tw {

void fields(auto& wire, ModelFailure& failure) {
    wire(failure.badInput, failure.code, failure.message);
}

void fields(auto& wire, ModelKernel& kernel) {
    wire(kernel.spec, kernel.config, kernel.target);
}

void fields(auto& wire, BuildModel& build) {
    wire(build.model, build.dims, build.shapes, build.target, build.threads, build.kernels, build.name,
         build.exportsSteps, build.weights, build.sharedLibrary, build.staticLibrary, build.importLibrary,
         build.workFolder);
}

void fields(auto& wire, BuiltModel& reply) {
    wire(reply.failure, reply.weightBytes, reply.scratchBytes);
}

void fields(auto& wire, ModelFiles& files) {
    wire(files.library, files.weights);
}

void fields(auto& wire, TimeModels& request) {
    wire(request.builds, request.name, request.steps, request.threads, request.inputs, request.outputFloats,
         request.seconds);
}

void fields(auto& wire, ModelTimes& times) {
    wire(times.outputs, times.seconds, times.stepSeconds);
}

void fields(auto& wire, TimedModels& reply) {
    wire(reply.failure, reply.builds, reply.warnings);
}

void ModelFailure::raise() const {
    if (badInput) {
        throw InputError(code, message);
    }
    throw WorkError(code, message);
}

std::optional<ModelFailure> failureOf(const std::function<void()>& work) {
    try {
        work();
    } catch (const Error& error) {
        return ModelFailure{dynamic_cast<const InputError*>(&error) != nullptr, error.code(), error.what()};
    } catch (const std::bad_alloc&) {
        return ModelFailure{false, "out_of_memory", "The model needs more memory than is free; use smaller inputs."};
    } catch (const std::exception& error) {
        return ModelFailure{false, "internal_error",
                            concat("Tunewright has a bug (", error.what(), "); please report it.")};
    }
    return std::nullopt;
}

std::string stepFunctionName(const std::string& name, std::size_t step) {
    return concat(name, "_step_", step);
}

template <typename Message>
std::string encodeModelMessage(const Message& message) {
    return toWire(message);
}

template <typename Message>
Message decodeModelMessage(std::string_view bytes) {
    return fromWire<Message>(bytes);
}

template std::string encodeModelMessage(const BuildModel&);
template std::string encodeModelMessage(const BuiltModel&);
template std::string encodeModelMessage(const TimeModels&);
template std::string encodeModelMessage(const TimedModels&);
template BuildModel decodeModelMessage(std::string_view);
template BuiltModel decodeModelMessage(std::string_view);
template TimeModels decodeModelMessage(std::string_view);
template TimedModels decodeModelMessage(std::string_view);

} // namespace tw
