#include "app/cli/command.h"
#include "app/cli/tables.h"
#include "engine/actions/start/baseline_check.h"
#include "engine/actions/start/propose.h"
#include "engine/base/error.h"
#include "engine/toolchains/tool_process.h"
#include "engine/tuning/options/settings_file.h"
#include "engine/workloads/source/kernel_file.h"

#include <algorithm>

namespace tw::cli {
namespace {

/// Adds its findings to both forms of the answer.
bool baselinePasses(const std::filesystem::path& file, const TuningOptions& options, Json& json, std::string& text) {
    const BaselineCheck check = checkBaseline(file, options, interruptWatcher());
    const Outcome& outcome = check.trial.outcome;
    const auto said = [](const Diagnostic& one) { return textOf(one); };
    json["baseline"] = {{"task", check.trial.task},
                        {"status", nameOf(outcome.status)},
                        {"seconds", orNull(check.trial.seconds)},
                        {"message", orNull(outcome.message)},
                        {"diagnostics", transformed(check.diagnostics, said)}};
    text += outcome.ok() ? concat("The baseline passes the check, and takes ", timeText(check.trial.seconds), ".\n")
                         : concat("The baseline fails (", nameOf(outcome.status), "): ", printable(outcome.message),
                                  "\n", printableLines(join(check.diagnostics, "\n", said), "  "));
    return outcome.ok();
}

ExitStatus proposeKernelFile(const Arguments& arguments) {
    const TuningOptions options{.settingsFile = arguments.path("--settings")};
    const std::filesystem::path source = arguments.path("SOURCE");
    const bool onlyChecks = arguments.has("--check") && source.extension() == ".toml";
    const std::filesystem::path file = kernelFileBeside(source);
    Proposal proposal =
        onlyChecks ? Proposal()
                   : writeProposal(source, arguments.text("--entry"), readToolSettings(settingsFileOf(options)));
    Json json = {{"file", pathText(file)},
                 {"entry", proposal.entry},
                 {"other_entries", proposal.otherEntries},
                 {"adapter", orNull(proposal.adapterName)},
                 {"knobs", Json::array()},
                 {"configs", nullptr}};
    std::string text = onlyChecks ? "" : concat("Wrote ", printable(pathText(file)), " for ", proposal.entry, ".\n");
    try {
        const KernelFile kernel = readKernelFile(file);
        const SpaceSize size = sizeOfSpace(kernel.space);
        json["entry"] = kernel.call.entry;
        json["knobs"] = transformed(kernel.space.knobs, &Knob::name);
        json["configs"] = size.valid < 1e15 ? Json(static_cast<std::int64_t>(size.valid)) : Json(size.valid);
        text += concat("Knobs: ", join(kernel.space.knobs, ", ", &Knob::name), ". ", textOf(size), ".\n");
    } catch (const InputError& error) {
        if (onlyChecks) {
            throw;
        }
        append(proposal.fillIn, proposal.fillIn.empty() ? Words{error.what()} : Words());
    }
    if (!proposal.otherEntries.empty()) {
        text += concat("With --entry, it could also be for: ", join(proposal.otherEntries, ", "), ".\n");
    }
    json["fill_in"] = proposal.fillIn;
    json["notices"] = proposal.notes;
    std::ranges::for_each(proposal.notes, printNote);
    for (const std::string& need : proposal.fillIn) {
        text += concat("To fill in: ", printable(need), "\n");
    }
    bool isReady = proposal.fillIn.empty();
    isReady = isReady && (!arguments.has("--check") || baselinePasses(file, options, json, text));
    json["ready"] = isReady;
    if (isReady) {
        const Words tune = {"tunewright-cli", "tune",
                            pathText(std::filesystem::path(source).replace_extension(".toml")), "--study",
                            concat(source.stem(), ".tw")};
        text += concat("Next: ", printable(commandText(tune, hostOs())), "\n");
    }
    arguments.answer(json, text);
    return isReady || !arguments.has("--check") ? Done : WorkFailed;
}

} // namespace

Command initCommand() {
    return {
        "init",
        "Propose a kernel file for a C, C++, OpenCL or CUDA source",
        "blur.c",
        {{"SOURCE", "", "The source; NAME.toml is written beside it, and never overwritten", Parameter::Kind::Required},
         {"--entry", "NAME", "The function to tune; by default the likeliest"},
         {"--check", "", "Also build, check and time the baseline. SOURCE may then be a kernel file",
          Parameter::Kind::Flag},
         settingsParameter()},
        proposeKernelFile};
}

} // namespace tw::cli
