#include "engine/trial/messages/run_messages.h"

#include "engine/trial/messages/build_function_wire.h"
#include "engine/trial/messages/kernel_call_wire.h"
#include "engine/trial/messages/wire.h"

namespace tw {

constexpr CacheMode lastOf(CacheMode /*kind*/) {
    return CacheMode::WeightsInMemory;
}

void fields(auto& wire, TimingOptions& timing) {
    wire(timing.number, timing.repeat, timing.minRepeatSeconds, timing.cooldownSeconds, timing.cache);
}

void fields(auto& wire, Conditions& conditions) {
    wire(conditions.cores, conditions.slowCores, conditions.onBattery, conditions.powerMode, conditions.contended);
}

void fields(auto& wire, KernelModule& kernel) {
    wire(kernel.file, kernel.symbol);
}

void fields(auto& wire, HelloRequest& request) {
    wire(request.remote, request.claim);
}

void fields(auto& wire, DeviceInfo& device) {
    wire(device.cpu, device.target, device.cores, device.fastCores, device.conditions, device.system, device.features,
         device.machine, device.busy);
}

void fields(auto& wire, PrepareRequest& request) {
    wire(request.spec, request.setup);
}

void fields(auto& wire, PrepareReply& reply) {
    wire(reply.outcome);
}

void fields(auto& wire, MeasureRequest& request) {
    wire(request.spec, request.threads, request.module, request.timing, request.bestSeconds, request.timeoutSeconds,
         request.setup, request.call);
}

void fields(auto& wire, MeasureReply& reply) {
    wire(reply.outcome, reply.seconds, reply.samples, reply.callsPerSample, reply.droppedEarly, reply.cutShort,
         reply.error, reply.tolerance, reply.conditions);
}

void fields(auto& wire, RetimeRequest& request) {
    wire(request.spec, request.threads, request.modules, request.timing, request.budgetSeconds, request.minRounds,
         request.maxRounds, request.timeoutSeconds, request.setup, request.call);
}

void fields(auto& wire, RetimeReply& reply) {
    wire(reply.outcome, reply.failedModule, reply.samples, reply.conditions);
}

RunReply failureReply(const RunRequest& request, Outcome outcome) {
    if (std::holds_alternative<MeasureRequest>(request)) {
        return MeasureReply{std::move(outcome)};
    }
    if (std::holds_alternative<RetimeRequest>(request)) {
        return RetimeReply{std::move(outcome)};
    }
    if (std::holds_alternative<PeakRequest>(request)) {
        return PeakReply{std::move(outcome)};
    }
    return PrepareReply{std::move(outcome)};
}

Outcome* outcomeIn(RunReply& reply) {
    return std::visit(
        [](auto& kind) -> Outcome* {
            if constexpr (requires { kind.outcome; }) {
                return &kind.outcome;
            } else {
                return nullptr;
            }
        },
        reply);
}

std::string encode(const RunRequest& request) {
    return toWire(request);
}

std::string encode(const RunReply& reply) {
    return toWire(reply);
}

std::string encode(const RunRequest& request,
                   std::function<std::filesystem::path(const std::filesystem::path&)> mapPath) {
    WireWriter writer;
    writer.mapPath = std::move(mapPath);
    writer(request);
    return std::move(writer.bytes);
}

RunRequest decodeRunRequest(std::string_view bytes) {
    return fromWire<RunRequest>(bytes);
}

RunReply decodeRunReply(std::string_view bytes) {
    return fromWire<RunReply>(bytes);
}

} // namespace tw
