#include "engine/actions/doctor.h"
#include "app/cli/command.h"
#include "app/cli/output.h"
#include "app/cli/tables.h"
#include "engine/base/platform/host.h"
#include "engine/base/text.h"
#include "engine/toolchains/build_functions.h"
#include "engine/toolchains/survey.h"
#include "engine/tuning/options/settings_file.h"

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
                 {"first_load_seconds", diagnosis.firstLoadSeconds ? Json(*diagnosis.firstLoadSeconds) : Json()},
                 {"warnings", diagnosis.warnings}};
    for (const StageReport& stage : diagnosis.stages) {
        json["checks"].push_back({{"stage", stage.stage}, {"ok", stage.ok}, {"message", stage.message.text()}});
    }
    if (!last.ok) {
        json["error"] = {{"code", last.errorCode()}, {"message", last.message.text()}};
    }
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
    return concat(text, "\n", table.text());
}

Json jsonOf(const std::vector<BuildFunctionReport>& reports) {
    Json json = Json::array();
    for (const BuildFunctionReport& report : reports) {
        json.push_back({{"name", report.name},
                        {"output", nameOf(report.output)},
                        {"ok", report.usable},
                        {"message", report.message}});
    }
    return json;
}

std::string reportOf(const std::vector<BuildFunctionReport>& reports) {
    Table table({"Build function", "Output", "State", ""});
    for (const BuildFunctionReport& report : reports) {
        table.add({report.name, std::string(nameOf(report.output)), report.usable ? "ok" : "unusable", report.message});
    }
    return concat("\nFor your own kernels; models and operators need no compiler:\n\n", table.text());
}

ExitStatus examine(const Arguments& arguments) {
    TuningOptions options;
    options.settingsFile = arguments.path("--settings");
    const ToolSettings tools = readToolSettings(settingsFileOf(options));
    const std::unique_ptr<Bench> bench = makeBench({.jobs = 1});
    Errands errands(*bench, interruptWatcher());
    const Diagnosis diagnosis = diagnose(errands);
    const std::vector<BuildFunctionReport> functions = surveyBuildFunctions(tools, hostTarget());
    Json json = jsonOf(diagnosis);
    json["build_functions"] = jsonOf(functions);
    print(arguments.json() ? documentOf(json) : reportOf(diagnosis) + reportOf(functions));
    for (const std::string& warning : diagnosis.warnings) {
        printWarning(warning);
    }
    return diagnosis.stages.back().ok ? Done : WorkFailed;
}

} // namespace

Command doctorCommand() {
    return {"doctor",
            "Check that kernels can be built, loaded and timed here",
            "--json",
            {{"--settings", "FILE", "A settings file whose build functions are checked too"}},
            examine};
}

} // namespace tw::cli
