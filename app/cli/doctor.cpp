#include "engine/actions/doctor.h"
#include "app/cli/command.h"
#include "app/cli/output.h"
#include "app/cli/tables.h"
#include "engine/base/text.h"

#include <algorithm>

namespace tw::cli {
namespace {

Json jsonOf(const Diagnosis& diagnosis) {
    const StageReport& last = diagnosis.stages.back();
    const std::optional<DeviceInfo>& device = diagnosis.device;
    Json json = {{"ok", last.ok},
                 {"version", TUNEWRIGHT_VERSION},
                 {"cpu", device ? Json(device->cpu) : Json()},
                 {"target", device ? Json(nameOf(device->target)) : Json()},
                 {"cores", device ? Json(device->cores) : Json()},
                 {"fast_cores", device ? Json(device->fastCores) : Json()},
                 {"first_load_seconds", orNull(diagnosis.firstLoadSeconds)},
                 {"warnings", diagnosis.warnings}};
    for (const StageReport& stage : diagnosis.stages) {
        json["checks"].push_back({{"stage", stage.stage}, {"ok", stage.ok}, {"message", stage.message.text()}});
    }
    if (!last.ok) {
        json["error"] = {{"code", last.errorCode()}, {"message", last.message.text()}};
    }
    json["gpus"] = transformed(diagnosis.gpus.gpus, [](const Gpu& gpu) { return gpuJson(gpu); });
    json["onnxruntime"] = {{"version", orNull(diagnosis.peer.version)},
                           {"library", orNull(diagnosis.peer.library)},
                           {"message", peerStateText(diagnosis.peer)}};
    json["gpu_lacks"] = diagnosis.gpus.lacks;
    json["build_functions"] = transformed(diagnosis.buildFunctions, [](const BuildFunctionReport& one) -> Json {
        return {{"name", one.name}, {"output", nameOf(one.output)}, {"ok", one.usable}, {"message", one.message}};
    });
    return json;
}

std::string reportOf(const Diagnosis& diagnosis) {
    std::string text = "Tunewright " TUNEWRIGHT_VERSION "\n";
    if (const auto& device = diagnosis.device) {
        text += concat("CPU:    ", device->cpu, ", ", countText(device->cores, "logical core"),
                       device->fastCores < device->cores ? concat(" (", device->fastCores, " fast)") : "",
                       "\nTarget: ", nameOf(device->target), ", by the CPU's features\n");
    }
    Table table({"Stage", "State", ""});
    for (const StageReport& stage : diagnosis.stages) {
        table.add({stage.stage, stage.ok ? "ok" : "BROKEN", stage.message.text()});
    }
    Table functions({"Build function", "Output", "State", ""});
    for (const BuildFunctionReport& one : diagnosis.buildFunctions) {
        functions.add({one.name, std::string(nameOf(one.output)), one.usable ? "ok" : "unusable", one.message});
    }
    return concat(
        text, "\n", table.text(), "\nFor comparing models:\n\n", printable(peerStateText(diagnosis.peer)),
        "\n\nFor your own kernels; models and operators need no compiler:\n\n", functions.text(),
        "\nFor OpenCL and CUDA kernels:\n\n",
        join(diagnosis.gpus.gpus, "", [](const Gpu& gpu) { return concat(gpu.key(), "  ", gpu.identity(), "\n"); }),
        join(diagnosis.gpus.lacks, "", [](const std::string& lack) { return lack + "\n"; }));
}

ExitStatus examine(const Arguments& arguments) {
    const Diagnosis diagnosis = diagnose(arguments.path("--settings"), interruptWatcher());
    if (arguments.has("--report")) {
        saveDiagnostics(diagnosis, arguments.path("--report"));
        printNote(concat("The report is in ", arguments.path("--report"), "."));
    }
    if (diagnosis.settingsError) {
        throw InputError(*diagnosis.settingsError);
    }
    arguments.answer(jsonOf(diagnosis), reportOf(diagnosis));
    std::ranges::for_each(diagnosis.warnings, printWarning);
    return diagnosis.stages.back().ok ? Done : WorkFailed;
}

} // namespace

Command doctorCommand() {
    return {"doctor",
            "Check that kernels can be built, loaded and timed here",
            "--json",
            {{"--settings", "FILE", "A settings file whose build functions are checked too"},
             {"--report", "FILE", "Also write a text file to send with a bug report; it has no name of yours"}},
            examine};
}

} // namespace tw::cli
