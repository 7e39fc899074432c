#include "engine/actions/export/config_text.h"

#include "engine/actions/export/library_export.h"
#include "engine/actions/inspect/stored_trial.h"
#include "engine/base/error.h"
#include "engine/base/qt/template_text.h"
#include "engine/toolchains/compiler_commands.h"
#include "engine/workloads/picks.h"
#include "engine/workloads/source/fingerprint.h"
#include "engine/workloads/source/names.h"
#include "engine/workloads/source/wrapper.h"
#include "engine/workloads/staleness.h"

#include <QRegularExpression>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace tw {
namespace {

std::int64_t onlyTrialOf(const ExportRequest& request, const Study& study, const Staleness& staleness) {
    if (request.chosen.size() == 1 && request.tasks.empty()) {
        return request.chosen.front();
    }
    std::vector<Task> tasks = study.tasks();
    if (const std::optional<Run> run = latestRun(study.runs()); run && request.tasks.empty()) {
        tasks = study.workload(run->workload).tasks.tasks;
    } else {
        std::erase_if(tasks, [&](const Task& task) { return std::ranges::count(request.tasks, task.id) == 0; });
    }
    if (!request.chosen.empty() || tasks.size() != 1) {
        throw InputError("bad_option", {"The format '", request.format, "' holds one config; name either one task",
                                        Remedy{Remedy::WithOption, {"task", "ID"}}, " or one trial",
                                        Remedy{Remedy::WithOption, {"trial", "ID"}}, "."});
    }
    std::vector<RunConditions> preferred = staleness.preferred(study.runs());
    std::erase_if(preferred, [&](const RunConditions& one) { return !request.includesPlace(one.device, one.threads); });
    if (const std::optional<Best> best = study.best(tasks.front(), preferred)) {
        return best->trial.id;
    }
    throw InputError("nothing_to_export", concat(tasks.front().id, " has no correct trial to export. Tune it first."));
}

/// The trial that the request means, and the summary that names it.
struct OneConfig {
    OneConfig(const ExportRequest& request, const Study& study)
        : staleness(study), stored(study, onlyTrialOf(request, study, staleness)) {
        const Trial& trial = stored.trial;
        summary.kernels = {exportedKernel(pickOfTrial(study, stored.task, stored.run.conditions, trial), "")};
        summary.trials = {trial.id};
        if (const std::string reason = staleness.reasonAtItsThreads(trial); !reason.empty()) {
            summary.notices.emplace_back("Trial ", trial.id, " is stale: ", reason,
                                         ". Its config was not checked with the files as they are now.");
        }
    }

    /// A comment for a script.
    std::string remark() const {
        return concat("# ",
                      commentText(concat("Trial ", stored.trial.id, " of ", stored.task.id, ": ",
                                         summary.kernels.front().verdict)),
                      ".\n");
    }

    Staleness staleness;
    StoredTrial stored;
    ExportSummary summary;
};

struct CompilerInput {
    Words flags;
    /// Such as "-DTILE=8".
    Words definitions;
    std::string entry;
    /// What no flag can say, as sentences.
    std::vector<std::string> remarks;
};

/// Whether the sources may use one of the macros that every build has.
bool mayMention(const KernelSummary& kernel, std::string_view macro) {
    return kernel.texts.size() < kernel.headers.size() + 2 ||
           std::ranges::any_of(
               kernel.texts, [&](const auto& file) { return file.second.find(macro) != std::string::npos; });
}

CompilerInput compilerInputOf(const StoredTrial& stored) {
    const Config& config = stored.trial.config;
    const bool isImported = stored.run.conditions.imported();
    if (stored.task.isProgram()) {
        const KnobKinds kinds = summaryOf(stored.workload).knobKinds;
        const NamedTexts macros = ProgramConfig(stored.workload, config).withMacrosOfBuild(macrosOf(config, kinds));
        return {flagsOf({}, config, kinds), macroArguments({.macros = macros})};
    }
    if (isImported ? !std::ranges::all_of(config, isIdentifier, &Config::value_type::first)
                   : !stored.isBuiltFromSource()) {
        throw InputError("no_macros", {"The knobs of trial ", stored.trial.id, " are no macros of a C source; use ",
                                       Remedy{Remedy::OptionValue, {"format", "config"}}, " for them as JSON."});
    }
    if (isImported) {
        return {{}, macroArguments({.macros = macrosOf(config, {})}), libraryNameFrom(stored.task.id)};
    }
    const KernelSummary kernel = summaryOf(stored.workload);
    NamedTexts macros = macrosOf(config, kernel.knobKinds);
    if (mayMention(kernel, "TW_THREADS")) {
        macros.emplace_back("TW_THREADS", concat(stored.run.conditions.threads));
    }
    if (mayMention(kernel, "TW_PRAGMA")) {
        macros.emplace_back("TW_PRAGMA_TEXT(...)", "_Pragma(#__VA_ARGS__)");
        macros.emplace_back("TW_PRAGMA(...)", "TW_PRAGMA_TEXT(__VA_ARGS__)");
    }
    CompilerInput input{flagsOf(kernel.flags, config, kernel.knobKinds), macroArguments({.macros = macros}),
                        kernel.entry};
    for (const auto& [knob, value] : config) {
        if (kernel.knobKinds.contains(knob) && kernel.knobKinds.at(knob) == KnobKind::Compiler) {
            input.remarks.push_back(concat("Its compiler is ", textOf(value), "."));
        }
    }
    if (kernel.gpu) {
        return input;
    }
    const Words implied = flagArguments({}, {.target = stored.run.conditions.target});
    input.remarks.push_back(
        concat("It was timed with ", join(implied, " "), ", or their like, ahead of its own flags."));
    return input;
}

/// Letters that mean nothing to CMake or to a shell.
bool isPlainInCMake(const std::string& word) {
    static const QRegularExpression plain(R"(\A[\w=.,:+/-]+\z)");
    return plain.match(QString::fromStdString(word)).hasMatch();
}

/// One argument, so that CMake drops no word that is repeated. Its backslashes keep out lists and generator
/// expressions, and the end of the brackets.
std::string optionGroup(const Words& words) {
    static const QRegularExpression special(R"(([\\';<\]]))");
    const std::string line = join(words, " ", [](const std::string& word) {
        return isPlainInCMake(word) ? word
                                    : "'" + QString::fromStdString(word).replace(special, R"(\\1)").toStdString() + "'";
    });
    return std::ranges::all_of(words, isPlainInCMake) ? concat("\"SHELL:", line, '"')
                                                      : concat("[=[SHELL:", line, "]=]");
}

} // namespace

ExportSummary configAsFlags(const ExportRequest& request, const Study& study) {
    OneConfig one(request, study);
    CompilerInput input = compilerInputOf(one.stored);
    append(input.flags, input.definitions);
    one.summary.text = commandText(input.flags, hostTarget().os) + "\n";
    one.summary.notices.insert(one.summary.notices.end(), input.remarks.begin(), input.remarks.end());
    return one.summary;
}

ExportSummary configAsCMake(const ExportRequest& request, const Study& study) {
    OneConfig one(request, study);
    if (one.stored.task.isProgram()) {
        one.summary.text = one.remark() + ProgramConfig(one.stored.workload, one.stored.trial.config).initialCache();
        return one.summary;
    }
    CompilerInput input = compilerInputOf(one.stored);
    const std::string target = request.name.empty() ? input.entry : request.name;
    if (!isPlainInCMake(target)) {
        throw InputError("bad_name", concat("'", target, "' cannot name a CMake target; use letters, digits and _.+-"));
    }
    const ExportedKernel& kernel = one.summary.kernels.front();
    input.remarks.insert(input.remarks.begin(),
                         concat("Trial ", one.stored.trial.id, " of ", kernel.task, ": ", kernel.verdict, "."));
    std::string& text = one.summary.text;
    text = join(input.remarks, "", [](const std::string& remark) { return concat("# ", commentText(remark), "\n"); });
    // CMake's definitions can hold neither every value nor a macro with parameters.
    std::string plain;
    for (const std::string& definition : input.definitions) {
        if (isPlainInCMake(definition)) {
            plain += " " + definition.substr(2);
        } else {
            input.flags.push_back(definition);
        }
    }
    if (!plain.empty()) {
        text += concat("target_compile_definitions(", target, " PRIVATE", plain, ")\n");
    }
    if (!input.flags.empty()) {
        text += concat("target_compile_options(", target, " PRIVATE ", optionGroup(input.flags), ")\n");
    }
    return one.summary;
}

ExportSummary configAsScript(Shell shell, const ExportRequest& request, const Study& study) {
    OneConfig one(request, study);
    if (!one.stored.task.isProgram()) {
        throw InputError("no_commands", {"Only a program has commands; use ",
                                         Remedy{Remedy::OptionValue, {"format", "flags"}}, " for a kernel's config."});
    }
    // The trial's own folder is the study's to delete.
    one.stored.trial.module.clear();
    one.summary.text = concat(shell == Shell::PowerShell && !request.out.empty() ? utf8Mark : "", one.remark(),
                              one.stored.script(shell));
    return one.summary;
}

ExportSummary configAsJson(const ExportRequest& request, const Study& study) {
    OneConfig one(request, study);
    nlohmann::ordered_json object = nlohmann::ordered_json::object();
    for (const auto& knob : one.stored.trial.config) {
        std::visit([&](const auto& held) { object[knob.first] = held; }, knob.second);
    }
    one.summary.text = jsonText(object) + "\n";
    return one.summary;
}

} // namespace tw
