// A GPU's code is made by its driver, so an export holds the source with its config, and the sizes of its launch.
#include "engine/base/error.h"
#include "engine/base/qt/template_text.h"
#include "engine/trial/element_bytes.h"
#include "engine/trial/half.h"
#include "engine/workloads/source/call_rules.h"
#include "engine/workloads/source/names.h"
#include "engine/workloads/source/shipment.h"
#include "engine/workloads/source/source_library.h"
#include "engine/workloads/source/wrapper.h"
#include "templates.h"

#include <QRegularExpression>
#include <nlohmann/json.hpp>

namespace tw {
namespace {

/// JSON's escapes are C's too, for all but control characters.
std::string stringInC(const std::string& text) {
    return jsonText(nlohmann::json(text));
}

std::string valueOnDevice(const Argument& argument, std::size_t index) {
    return argument.isHalf ? concat(toHalf(elementAt<float>(argument.low, index)))
                           : constantInC(argument, argument.low.substr(index * bytesOf(argument.type)));
}

std::string typeOnDevice(const Argument& argument) {
    return argument.isHalf ? "uint16_t" : cTypeOf(argument.type);
}

Fields launchFields(const KernelFile& kernel, const Config& config) {
    const LaunchRules& launch = kernel.gpu->launch;
    const CallRules rules(kernel, config);
    const auto inC = [&](const std::string& expression) {
        const std::optional<std::string> code = rules.numberInC(expression);
        if (!code) {
            throw InputError("nothing_to_export",
                             concat("The launch size \"", expression,
                                    "\" cannot be written in C; use arithmetic, min and max in it."));
        }
        return *code;
    };
    Fields fields{{"AXES", concat(launch.block.size())}};
    for (std::size_t axis = 0; axis < launch.block.size(); ++axis) {
        fields["SIZES"] += concat("    launch.blocks[", axis, "] = (size_t)ceil((double)", inC(launch.problem[axis]),
                                  " / ", inC(launch.perBlock[axis]), ");\n", "    launch.block[", axis, "] = (size_t)",
                                  inC(launch.block[axis]), ";\n");
    }
    for (std::size_t index = 0; index < launch.shared.size(); ++index) {
        fields["SIZES"] +=
            concat("    launch.shared_bytes[", index, "] = (size_t)", inC(launch.shared[index].second), ";\n");
    }
    std::vector<std::string> parameters;
    std::vector<std::string> scalars;
    std::vector<std::string> tuned;
    for (std::size_t index = 0; index < kernel.scalars.names.size(); ++index) {
        const auto argument = std::ranges::find(kernel.call.arguments, kernel.scalars.names[index], &Argument::name);
        scalars.push_back(isFloat(argument->type) ? concat(python::realOf(kernel.scalars.values[index]))
                                                  : concat("(double)size", index + 1));
        if (!isFloat(argument->type)) {
            parameters.push_back(concat("int64_t size", index + 1, " /* ", commentText(argument->name), " */"));
            tuned.push_back(elementText(argument->type, argument->low, 0));
        }
    }
    scalars.emplace_back("0");
    fields.insert({{"SHARED", concat(std::max<std::size_t>(launch.shared.size(), 1))},
                   {"PARAMETERS", parameters.empty() ? "void" : join(parameters, ", ")},
                   {"SCALARS", join(scalars, ", ")},
                   {"TUNED", join(tuned, ", ")}});
    return fields;
}

/// The statements of an example that make, pass and show the arguments, by macros that each API's template defines.
Fields argumentFields(const KernelFile& kernel, const QString& source) {
    Fields fields{{"PASSING", ""}, {"SHOWING", ""}};
    const auto& shared = kernel.gpu->launch.shared;
    const bool passesShared = kernel.gpu->api == GpuApi::OpenCl;
    int position = 0;
    std::size_t nextShared = 0;
    const auto passShared = [&] {
        for (; passesShared && nextShared < shared.size() && shared[nextShared].first == position; ++nextShared) {
            fields["PASSING"] += concat("    pass(", position++, ", NULL, launch.shared_bytes[", nextShared, "]);\n");
        }
    };
    for (std::size_t index = 0; index < kernel.call.arguments.size(); ++index) {
        passShared();
        const Argument& argument = kernel.call.arguments[index];
        const std::string name = concat("argument", index + 1);
        const std::string type = typeOnDevice(argument);
        std::string& text = fields["PASSING"];
        text += concat("    /* ", commentText(argument.name), " */\n");
        if (argument.role == Role::Scalar) {
            text += concat("    ", type, " ", name, "[] = {");
            for (std::size_t lane = 0; std::cmp_less(lane, argument.size); ++lane) {
                text += concat(lane == 0 ? "" : ", ", valueOnDevice(argument, lane));
            }
            text += concat("};\n    pass(", position++, ", ", name, ", sizeof ", name, ");\n");
            continue;
        }
        text += concat("    static ", type, " ", name, "[", argument.size, "];\n");
        if (!argument.low.empty()) {
            text += concat("    for (size_t i = 0; i < ", argument.size, "; ++i) ", name,
                           "[i] = ", valueOnDevice(argument, 0), ";\n");
        }
        if (argument.isConstant && !passesShared && isIdentifier(argument.name) &&
            source.contains(QRegularExpression(
                QString::fromStdString(concat(R"(__constant__[^;(]*\b)", argument.name, R"(\b)"))))) {
            text += concat("    check(cudaMemcpyToSymbol(::", argument.name, ", ", name, ", sizeof ", name, "));\n");
        }
        if (argument.isPassed) {
            text += concat("    buffer ", name, "_there = upload(", name, ", sizeof ", name, ");\n    pass(",
                           position++, ", &", name, "_there, sizeof(buffer));\n");
        }
        if (argument.isChecked()) {
            fields["SHOWING"] += concat("    download(", name, ", ", name, "_there, sizeof ", name, ");\n    printf(\"",
                                        name, "[0] is %g.\\n\", (double)", name, "[0]);\n");
        }
    }
    passShared();
    return fields;
}

} // namespace

void addGpuKernel(Library& library, const Pick& pick, const WorkloadRecord& workload, Fields fields,
                  const std::string& name) {
    const std::optional<KernelFile> kernel = presentKernel(workload, pick.task.id);
    if (!kernel || !kernel->gpu) {
        throw InputError("nothing_to_export",
                         {"The kernel file '", workload.source, "' or its source is gone; put it back, or use ",
                          Remedy{Remedy::OptionValue, {"format", "config"}}, " for the knobs alone."});
    }
    const Config& config = pick.trial.config;
    const bool isCuda = kernel->gpu->api == GpuApi::Cuda;
    const GpuProgram program = gpuBuildFor(*kernel, kernel->call.entry, config).program;
    fields.merge(launchFields(*kernel, config));
    fields.merge(argumentFields(*kernel, QString::fromStdString(program.code)));
    fields.insert({{"API", std::string(titleOf(program.api))},
                   {"ENTRY", program.entry},
                   {"OPTIONS", stringInC(join(program.options, " "))},
                   {"CMAKE_OPTIONS", join(program.options, " ", cmakeWord)},
                   {"SOURCE", concat("src/", name, isCuda ? ".cu" : ".cl")}});
    fields["TARGET"] = fields["API"];
    fields["BUILD"] = concat("The flags were: ", fields["FLAGS"], ".");

    static const QRegularExpression lineMark(R"(^#line \d+ ".*"\n)", QRegularExpression::MultilineOption);
    const LibraryLayout layout(name, library.target.os);
    nlohmann::ordered_json knobs = nlohmann::ordered_json::object();
    for (const auto& knob : config) {
        std::visit([&](const auto& held) { knobs[knob.first] = held; }, knob.second);
    }
    library.contents = {
        LibraryFile{layout.header, filled(templates::gpu_kernel_h_in, fields)},
        LibraryFile{concat("include/", name, "_knobs.h"), filled(templates::own_kernel_knobs_h_in, fields)},
        LibraryFile{name + ".json", jsonText(knobs) + "\n"},
        LibraryFile{
            fields["SOURCE"],
            QString::fromLatin1(QByteArray::fromStdString(program.code)).remove(lineMark).toLatin1().toStdString()},
        LibraryFile{layout.exampleFolder + (isCuda ? "main.cu" : "main.c"),
                    filled(isCuda ? templates::cuda_example_cu_in : templates::opencl_example_c_in, fields)},
        LibraryFile{layout.exampleFolder + "CMakeLists.txt",
                    filled(isCuda ? templates::cuda_example_cmake_in : templates::opencl_example_cmake_in, fields)}};
}

} // namespace tw
