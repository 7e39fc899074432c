#include "app/builder/own_kernels.h"

#include "engine/base/error.h"
#include "engine/toolchains/files.h"
#include "engine/toolchains/source_build.h"
#include "engine/trial/kernel_call.h"

namespace tw {
namespace {

BuildReply built(const BuildModule& request) {
    SourceBuilt result = buildSources(request.function, request.kernel->build);
    BuildReply reply{.outcome = std::move(result.outcome), .compileSeconds = result.seconds};
    if (reply.outcome.ok()) {
        reply.module = request.module;
        reply.object = {std::string(callSymbol), bytesOfFile(request.module).value_or("")};
    }
    return reply;
}

BuildReply listed(const ListCode& request) {
    try {
        return {.listing =
                    listSource(request.build.function, request.build.kernel->build,
                               request.listing == Listing::Assembly ? SourceListing::Assembly : SourceListing::Ir)};
    } catch (const WorkError& error) {
        return {{Status::BuildError, Phase::Compile, error.what()}};
    }
}

} // namespace

std::optional<BuildReply> buildOwnKernel(const BuildRequest& request) {
    if (const auto* module = std::get_if<BuildModule>(&request); module != nullptr && module->kernel) {
        return built(*module);
    }
    if (const auto* list = std::get_if<ListCode>(&request); list != nullptr && list->build.kernel) {
        return listed(*list);
    }
    return std::nullopt;
}

} // namespace tw
