#include "engine/trial/messages/build_messages.h"

#include "engine/trial/messages/build_function_wire.h"
#include "engine/trial/messages/wire.h"

namespace tw {

constexpr Listing lastOf(Listing /*kind*/) {
    return Listing::Assembly;
}

void fields(auto& wire, KernelObject& object) {
    wire(object.symbol, object.code);
}

void fields(auto& wire, KernelBuild& kernel) {
    wire(kernel.build, kernel.source);
}

void fields(auto& wire, BuildModule& build) {
    wire(build.spec, build.config, build.target, build.threads, build.module, build.function, build.kernel);
}

void fields(auto& wire, ListCode& list) {
    wire(list.build, list.listing);
}

void fields(auto& wire, LibraryKernel& kernel) {
    wire(kernel.prefix, kernel.object);
}

void fields(auto& wire, BuildLibrary& build) {
    wire(build.target, build.kernels, build.sharedLibrary, build.staticLibrary, build.importLibrary);
}

void fields(auto& wire, BuildReply& reply) {
    wire(reply.outcome, reply.module, reply.object, reply.compileSeconds, reply.linkSeconds, reply.listing);
}

std::string encode(const BuildRequest& request) {
    return toWire(request);
}

std::string encode(const BuildReply& reply) {
    return toWire(reply);
}

BuildRequest decodeBuildRequest(std::string_view bytes) {
    return fromWire<BuildRequest>(bytes);
}

BuildReply decodeBuildReply(std::string_view bytes) {
    return fromWire<BuildReply>(bytes);
}

} // namespace tw
