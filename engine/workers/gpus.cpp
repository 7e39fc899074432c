#include "engine/workers/gpus.h"

#include "engine/base/error.h"
#include "engine/toolchains/diagnostics.h"
#include "engine/toolchains/files.h"
#include "engine/trial/facts.h"
#include "engine/trial/messages/announcements.h"
#include "engine/trial/messages/bounded_log.h"
#include "engine/trial/messages/wire.h"
#include "engine/workers/devices/device_spec.h"
#include "engine/workers/errands.h"

#include <QCryptographicHash>
#include <QRegularExpression>

#include <algorithm>

namespace tw {
namespace {

std::string complaintOfCompiler(const std::string& log) {
    constexpr std::size_t mostQuotedBytes = 300;
    const std::optional<Diagnostic> error = firstError(parseDiagnostics(log));
    return (error ? textOf(*error) : split(trimmed(log), '\n').front()).substr(0, mostQuotedBytes);
}

std::string brokenDriverText(GpuApi api, const Outcome& outcome) {
    return concat("Asking for the ", titleOf(api), " devices ended as ", nameOf(outcome.status),
                  "; install their driver again.");
}

} // namespace

DeviceName::DeviceName(const std::string& text) : machine(text) {
    static const QRegularExpression form(R"(\A(?:(.+)/)?(opencl|cuda):(\d{1,4})\z)");
    if (const QRegularExpressionMatch match = form.match(QString::fromStdString(text)); match.hasMatch()) {
        machine = match.hasCaptured(1) ? match.captured(1).toStdString() : std::string(localDeviceKey);
        api = match.captured(2) == "cuda" ? GpuApi::Cuda : GpuApi::OpenCl;
        index = match.captured(3).toInt();
    }
}

Gpu chooseGpu(const FoundGpus& found, const GpuNeed& need, const DeviceName& named, const std::string& preferred) {
    const std::string_view title = titleOf(need.api);
    if (named.api && named.api != need.api) {
        throw InputError("device_conflict", {"The kernel is written in ", title, ", so ", nameOf(*named.api), ":",
                                             named.index, " cannot run it; leave out ", theOption("device"), "."});
    }
    if (!found.outcome.ok()) {
        throw WorkError("no_gpu", brokenDriverText(need.api, found.outcome));
    }
    std::vector<Gpu> gpus = found.gpus;
    std::erase_if(gpus, [](const Gpu& gpu) { return gpu.compiler.empty(); });
    if (gpus.empty()) {
        throw WorkError("no_gpu", found.lack.empty() ? concat("No ", title, " device has a compiler.") : found.lack);
    }
    const auto rank = [&](const Gpu& gpu) {
        return std::tuple(gpu.identity() != preferred, named.api && gpu.index != named.index,
                          need.hasDouble && !gpu.hasDouble, gpu.isCpu, gpu.index);
    };
    Gpu gpu = std::ranges::min(gpus, {}, rank);
    if (named.api && gpu.index != named.index && gpu.identity() != preferred) {
        throw InputError(
            "unknown_device",
            concat("There is no ", nameOf(need.api), ":", named.index, "; use ",
                   join(gpus, " or ", [](const Gpu& one) { return concat(one.key(), " (", one.name, ")"); }), "."));
    }
    if (need.hasDouble && !gpu.hasDouble) {
        throw InputError("no_double", concat("The kernel has arguments of type f64, but ", gpu.name,
                                             " cannot compute with double; use float, or another device."));
    }
    return gpu;
}

GpuSurvey surveyGpus(Errands& errands) {
    GpuSurvey survey;
    for (const GpuApi api : {GpuApi::Cuda, GpuApi::OpenCl}) {
        const FoundGpus found = errands.measure(FindGpus{api});
        survey.gpus.insert(survey.gpus.end(), found.gpus.begin(), found.gpus.end());
        survey.lacks.push_back(found.outcome.ok() ? found.lack : brokenDriverText(api, found.outcome));
    }
    std::erase(survey.lacks, "");
    return survey;
}

BuildReply finishGpuBuild(const BuildModule& request, const Gpu& gpu, BuiltOnGpu built) {
    const GpuBuild& build = request.gpu.value();
    BuildReply reply{.outcome = std::move(built.outcome), .listing = std::move(built.ptx)};
    Outcome& outcome = reply.outcome;
    outcome.log = boundedText(outcome.log);
    keepSource(outcome, build.source);
    if (!outcome.ok()) {
        outcome.message = validText(outcome.message.empty() ? complaintOfCompiler(outcome.log) : outcome.message);
        return reply;
    }
    GpuProgram module = build.program;
    if (!gpu.isCpu) {
        module.code = std::move(built.binary);
    }
    const QByteArray whole = QByteArray::fromStdString(
        concat(module.code, built.symbol, join(module.options, " "), module.launch.text(), build.surroundings));
    setFact(outcome, fact::code,
            QCryptographicHash::hash(whole, QCryptographicHash::Sha256).left(16).toHex().toStdString());
    module.entry = built.symbol;
    reply.module = request.module;
    reply.object = KernelObject{module.entry, toWire(module)};
    try {
        writeBytes(reply.module, reply.object.code);
    } catch (const WorkError& error) {
        return {Outcome{Status::BuildError, Phase::Link, validText(error.what())}};
    }
    return reply;
}

} // namespace tw
