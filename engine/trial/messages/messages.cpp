#include "engine/trial/messages/build_messages.h"
#include "engine/trial/messages/run_messages.h"
#include "engine/trial/messages/wire.h"

namespace tw {

constexpr Compiler::Dialect lastOf(Compiler::Dialect /*kind*/) {
    return Compiler::Dialect::Msvc;
}
constexpr OutputFormat lastOf(OutputFormat /*kind*/) {
    return OutputFormat::Tar;
}
constexpr Listing lastOf(Listing /*kind*/) {
    return Listing::Assembly;
}
constexpr ElementType lastOf(ElementType /*kind*/) {
    return ElementType::U64;
}
constexpr Role lastOf(Role /*kind*/) {
    return Role::Scratch;
}
constexpr CacheMode lastOf(CacheMode /*kind*/) {
    return CacheMode::WeightsInMemory;
}

RunReply failureReply(const RunRequest& request, Outcome outcome) {
    RunReply reply =
        std::visit([]<typename Request>(const Request&) { return RunReply(typename Request::Reply{}); }, request);
    if (Outcome* place = outcomeIn(reply)) {
        *place = std::move(outcome);
    }
    return reply;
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

std::string encode(const BuildRequest& request) {
    return toWire(request);
}

std::string encode(const BuildReply& reply) {
    return toWire(reply);
}

std::string encode(const RunRequest& request, PathMap mapPath) {
    WireWriter writer{.mapPath = std::move(mapPath)};
    writer(request);
    return std::move(writer.bytes);
}

std::string encode(const RunReply& reply) {
    return toWire(reply);
}

BuildRequest decodeBuildRequest(std::string_view bytes) {
    return fromWire<BuildRequest>(bytes);
}

BuildReply decodeBuildReply(std::string_view bytes) {
    return fromWire<BuildReply>(bytes);
}

RunRequest decodeRunRequest(std::string_view bytes) {
    return fromWire<RunRequest>(bytes);
}

RunReply decodeRunReply(std::string_view bytes) {
    return fromWire<RunReply>(bytes);
}

} // namespace tw
