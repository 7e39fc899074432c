#include "engine/compiler/llvm/build.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/compiler/families/schedule_space.h"
#include "engine/compiler/llvm/binary_file.h"
#include "engine/compiler/llvm/kernels/kernel_ir.h"
#include "engine/compiler/llvm/linking.h"
#include "engine/compiler/llvm/machine_code.h"
#include "engine/compiler/llvm/model_build.h"
#include "engine/compiler/llvm/set_choice.h"
#include "engine/compiler/llvm/tools.h"
#include "engine/toolchains/module_build.h"
#include "engine/trial/blas.h"

#include <set>

namespace tw {
namespace {

std::string symbolFor(const BuildModule& request) {
    return "twk_" + shortHash(concat(generatorVersion, " ", request.spec, " ", textOf(request.config), " ",
                                     nameOf(request.target), " ", request.threads));
}

Plan planOf(const BuildModule& request) {
    return planFor(parseOperator(request.spec), request.config, request.target, request.threads);
}

// These set the phase as they go, so that it is the failing one when they throw.
void makeModule(BuildReply& reply, const BuildModule& request) {
    ObjectBuild build{reply.object.code, [&] { return listing(request, Listing::Ir); }};
    build.job = {
        .exports = kernelFunctionNames(reply.object.symbol), .target = request.target, .module = request.module};
    for (const auto& [knob, value] : request.config) {
        build.job.macros.emplace_back(knob, textOf(value));
    }
    build.link = [&](const std::vector<std::string>& objects) {
        const std::string blas =
            callsBlas(request.config) ? requiredBlas(request.target.os, request.function.blas) : "";
        linkShared({request.target, objects, build.job.exports, request.module, {}, blas});
    };
    buildObject(request.function, build, reply.outcome, readBinary);
    reply.object.code = std::move(build.object);
}

void buildInto(BuildReply& reply, const BuildModule& request) {
    reply.outcome.phase = Phase::Schedule;
    const Plan plan = planOf(request);

    reply.outcome.phase = Phase::Compile;
    reply.object.symbol = symbolFor(request);
    IrModule ir = kernelIr(plan, reply.object.symbol);
    reply.object.code = compile(ir, request.target, Emit::Object);
    if (request.module.empty()) {
        return;
    }

    makeModule(reply, request);
    reply.module = request.module;
}

void buildInto(BuildReply& reply, const ListCode& request) {
    reply.outcome.phase = Phase::Compile;
    reply.listing = listing(request.build, request.listing);
}

void buildInto(BuildReply& reply, const BuildLibrary& request) {
    reply.outcome.phase = Phase::Compile;
    const Target& target = request.sets.at(0);
    IrModule names = publicNamesIr(request);
    SharedLink link{target,
                    {compile(names, target.withoutFeatures(), Emit::Object)},
                    {},
                    request.sharedLibrary,
                    request.importLibrary,
                    request.blas};
    if (request.sets.size() > 1) {
        link.exports.push_back(setNameFunction(request.name));
    }
    std::set<std::string> linked;
    for (const LibraryKernel& kernel : request.kernels) {
        for (const KernelObject& object : kernel.objects) {
            if (linked.insert(object.symbol).second) {
                link.objects.push_back(object.code);
            }
        }
        const std::vector<std::string> functions = kernelFunctionNames(kernel.prefix);
        link.exports.insert(link.exports.end(), functions.begin(), functions.end());
        link.exports.push_back(kernel.prefix + "_supported");
    }

    reply.outcome.phase = Phase::Link;
    linkShared(link);
    linkStatic(target, link.objects, request.staticLibrary);
    reply.module = request.sharedLibrary;
}

void buildInto(BuildReply& reply, const BuildImportLibrary& request) {
    reply.outcome.phase = Phase::Link;
    linkShared({request.target, {}, request.exports, request.sharedLibrary, request.importLibrary});
}

void buildInto(BuildReply& reply, const BuildStaticKernel& request) {
    reply.outcome.phase = Phase::Compile;
    reply.object.code = archiveOf(objectsAsTimed(request, readBinary), request.module.target.os);
}

void buildInto(BuildReply& reply, const BuildModel& request) {
    reply.outcome.phase = Phase::Compile;
    reply.model = buildModel(request);
}

void buildInto(BuildReply& reply, const BuildModelSets& request) {
    reply.outcome.phase = Phase::Compile;
    reply.model = buildModelSets(request.sets);
}

} // namespace

BuildReply build(const BuildRequest& request) {
    BuildReply reply;
    const auto fail = [&](Status status, const std::string& code, const std::string& text) {
        reply.errorCode = code;
        reply.outcome.status = status;
        reply.outcome.message = split(text, '\n').front();
        if (reply.outcome.log.empty()) {
            reply.outcome.log = text;
        }
    };
    try {
        std::visit([&](const auto& kind) { buildInto(reply, kind); }, request);
    } catch (const InputError& error) {
        fail(Status::InvalidConfig, error.code(), error.what());
    } catch (const WorkError& error) {
        fail(Status::BuildError, error.code(), error.what());
    } catch (const std::bad_alloc&) {
        fail(Status::OutOfMemory, "out_of_memory", "The builder ran out of memory.");
    } catch (const std::exception& error) {
        fail(Status::BuildError, "internal_error",
             concat("LLVM refused the generated code, which is a bug in Tunewright.\n", error.what()));
    }
    return reply;
}

std::string listing(const BuildModule& request, Listing kind) {
    if (kind == Listing::Loops) {
        return outlineOf(planOf(request));
    }
    IrModule ir = kernelIr(planOf(request), symbolFor(request));
    return compile(ir, request.target, kind == Listing::Ir ? Emit::Ir : Emit::Assembly);
}

} // namespace tw
