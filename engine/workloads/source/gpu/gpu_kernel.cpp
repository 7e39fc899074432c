#include "engine/workloads/source/gpu/gpu_kernel.h"

#include "engine/workloads/source/expression.h"
#include "engine/workloads/source/kernel_file.h"
#include "engine/workloads/source/wrapper.h"

#include <QRegularExpression>

namespace tw {
namespace {

/// NVRTC expands no macro in the name that it is asked for.
std::string withKnobValues(const std::string& entry, const Config& config) {
    QString text = QString::fromStdString(entry);
    const qsizetype opening = text.indexOf('<');
    QString arguments = opening < 0 ? QString() : text.sliced(opening);
    text.chop(arguments.size());
    for (const auto& [knob, value] : config) {
        arguments = arguments.split(QRegularExpression(QString::fromStdString(concat(R"(\b)", knob, R"(\b)"))))
                        .join(QString::fromStdString(textOf(value)));
    }
    return (text + arguments).toStdString();
}

} // namespace

LaunchSize launchSizeOf(const std::string& expression, const Config& config, const Scalars& scalars,
                        std::int64_t least) {
    constexpr double most = 1e12;
    Scalars known;
    for (const auto& [knob, value] : config) {
        known.names.push_back(knob);
        std::visit([&](const auto& held) { known.values.emplace_back(held); }, value);
    }
    append(known.names, scalars.names);
    known.values.insert(known.values.end(), scalars.values.begin(), scalars.values.end());
    double value = 0;
    try {
        value = python::realOf(python::Expression(expression, known.names).evaluate([&](std::size_t at) -> const auto& {
            return known.values[at];
        }));
    } catch (const python::ExpressionError& error) {
        throw python::ExpressionError(concat("in \"", expression, "\", ", error.what()));
    }
    if (value != std::floor(value) || value < static_cast<double>(least) || value > most) {
        throw python::ExpressionError(
            concat("\"", expression, "\" gives ", value, ", but must be a whole number of at least ", least));
    }
    return {static_cast<std::int64_t>(value), expression};
}

Launch launchOf(const LaunchRules& rules, const Config& config, const Scalars& scalars) {
    Launch launch;
    for (std::size_t axis = 0; axis < rules.problem.size(); ++axis) {
        const std::int64_t items = launchSizeOf(rules.problem[axis], config, scalars).value;
        const std::int64_t perBlock = launchSizeOf(rules.perBlock[axis], config, scalars).value;
        launch.blocks.push_back((items + perBlock - 1) / perBlock);
        launch.block.push_back(launchSizeOf(rules.block[axis], config, scalars));
        if (launch.block.back().value > 1 << 20) {
            throw python::ExpressionError(concat("\"", rules.block[axis], "\" gives a block larger than any device's"));
        }
    }
    for (const auto& [position, bytes] : rules.shared) {
        launch.shared.emplace_back(position, launchSizeOf(bytes, config, scalars, 0));
    }
    return launch;
}

GpuBuild gpuBuildFor(const KernelFile& kernel, const std::string& function, const Config& config) {
    const GpuKernelFile& gpu = kernel.gpu.value();
    const bool isEntry = function == kernel.call.entry;
    GpuBuild build{.source = kernel.source, .arguments = kernel.call.arguments};
    build.program = GpuProgram{gpu.api, wholeSourceOf(kernel, config), flagsOf(kernel.flags, config, kernel.knobKinds),
                               isEntry ? withKnobValues(gpu.entry, config) : function};
    for (Argument& argument : build.arguments) {
        argument.file = argument.expected = std::nullopt;
    }
    // A reference kernel is a plain one, whose threads cover one item each.
    LaunchRules rules = gpu.launch;
    rules.perBlock = isEntry ? rules.perBlock : rules.block;
    try {
        build.program.launch = launchOf(rules, config, kernel.scalars);
    } catch (const python::ExpressionError& error) {
        build.mistake =
            concat("The launch cannot be worked out: ", error.what(), "; add a constraint that rules this out.");
    }
    return build;
}

KernelFile hostReferenceOf(const KernelFile& kernel) {
    KernelFile host = kernel;
    host.source = kernel.gpu.value().referenceSource;
    host.gpu.reset();
    host.call.entry = std::exchange(host.call.referenceFunction, {});
    host.flags.clear();
    for (Argument& argument : host.call.arguments) {
        argument.role = argument.role == Role::Scalar && argument.size > 1 ? Role::Input : argument.role;
        argument.isHalf = false;
    }
    return host;
}

} // namespace tw
