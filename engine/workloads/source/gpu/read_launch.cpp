#include "engine/workloads/source/reading.h"

#include <QRegularExpression>

namespace tw {
namespace {

/// It must give a size for the baseline, so that a mistake is found before any search.
std::string launchExpression(const Entry& entry, const KernelFile& kernel, std::int64_t least) {
    const std::string expression =
        entry.node().is_string() ? std::string(trimmed(entry.text())) : concat(entry.integer({}).value_or(-1));
    try {
        return launchSizeOf(expression, kernel.baseline(), kernel.scalars, least).expression;
    } catch (const python::ExpressionError& error) {
        entry.refuse(concat(error.what(), "."));
    }
}

std::vector<std::string> launchAxes(const Entry& entry, const KernelFile& kernel) {
    const std::vector<Entry> axes = entry.node().is_array() ? entry.list() : std::vector{entry};
    if (axes.empty() || axes.size() > 3) {
        entry.refuse("give one to three sizes, x first.");
    }
    return transformed(axes, [&](const Entry& axis) { return launchExpression(axis, kernel, 1); });
}

void readSharedArguments(const Section& top, KernelFile& kernel) {
    int position = 0;
    for (const Entry& entry : top.list("args")) {
        if (const Section argument(entry); isSharedMemory(argument)) {
            argument.allowOnly({"name", "type", "size", "role"});
            if (kernel.gpu->api == GpuApi::Cuda) {
                argument.refuse("CUDA passes no shared memory; give its bytes as shared_bytes under [launch].");
            }
            const Argument element = typedArgument(argument);
            const std::string size = launchExpression(argument.require("size", "\"BLOCK\""), kernel, 1);
            kernel.gpu->launch.shared.emplace_back(position, concat(element.deviceBytes(), " * (", size, ")"));
        }
        ++position;
    }
}

} // namespace

bool isSharedMemory(const Section& argument) {
    return argument.find("role") && argument.find("role")->text() == "local";
}

void readGpuSource(const Section& top, KernelFile& kernel) {
    const std::optional<Entry> language = top.find("language");
    const std::optional<GpuApi> api =
        language ? static_cast<GpuApi>(language->choice({"opencl", "cuda"})) : gpuApiOf(kernel.source);
    const Entry entry = top.require("entry", "\"blur\"");
    if (!api) {
        kernel.call.entry = entry.identifier();
        if (top.find("launch")) {
            top.find("launch")->refuse("only an OpenCL (.cl) or a CUDA (.cu) source is launched; remove this table.");
        }
        return;
    }
    for (const char* key : {"compiler", "libraries", "library_paths", "namespace", "memory_limit_mb"}) {
        if (top.find(key)) {
            top.find(key)->refuse(
                concat("this key is for C and C++, and means nothing to ", titleOf(*api), "; remove it."));
        }
    }
    static const QRegularExpression qualified(R"(\A(?:\w+::)*([A-Za-z_]\w*)(?:\s*<[\w\s,:<>()*+/-]*>)?\z)");
    const QRegularExpressionMatch match = qualified.match(QString::fromStdString(entry.text()));
    kernel.call.entry = api == GpuApi::Cuda && match.hasMatch() ? match.captured(1).toStdString() : entry.identifier();
    kernel.gpu = GpuKernelFile{*api, entry.text()};
    kernel.call.gpu = Gpu{*api};
}

void readLaunch(const Section& top, KernelFile& kernel) {
    if (!top.find("launch")) {
        Place{kernel.file, 0, "launch"}.refuse(
            R"(say how the kernel is launched; add [launch] with such as problem = ["n"] and block = ["BLOCK"].)");
    }
    for (const auto& [knob, kind] : kernel.knobKinds) {
        if (kind == KnobKind::Compiler) {
            Section(*top.find("knobs")).find(knob)->refuse("a GPU's driver is its only compiler; remove this knob.");
        }
    }
    const Section table(*top.find("launch"));
    table.allowOnly({"problem", "block", "per_block", "shared_bytes"});
    LaunchRules& rules = kernel.gpu->launch;
    rules.problem = launchAxes(table.require("problem", R"(["width", "height"])"), kernel);
    rules.block = launchAxes(table.require("block", R"(["BLOCK_X", "BLOCK_Y"])"), kernel);
    rules.perBlock = table.find("per_block") ? launchAxes(*table.find("per_block"), kernel) : rules.block;
    const std::size_t axes = std::max({rules.problem.size(), rules.block.size(), rules.perBlock.size()});
    rules.problem.resize(axes, "1");
    rules.block.resize(axes, "1");
    rules.perBlock.insert(rules.perBlock.end(), rules.block.begin() + std::ssize(rules.perBlock), rules.block.end());

    if (const std::optional<Entry> bytes = table.find("shared_bytes")) {
        if (kernel.gpu->api == GpuApi::OpenCl) {
            bytes->refuse("in OpenCL, local memory is an argument; give it an [[args]] with role = \"local\".");
        }
        rules.shared.emplace_back(0, launchExpression(*bytes, kernel, 0));
    }
    readSharedArguments(top, kernel);
}

} // namespace tw
