#include "app/cli/command.h"
#include "app/cli/output.h"
#include "engine/actions/export/exporting.h"
#include "engine/base/text.h"

#include <algorithm>

namespace tw::cli {
namespace {

Json exportedJson(const ExportedKernel& kernel) {
    Json config = Json::object();
    for (const auto& [knob, value] : kernel.config) {
        config[knob] = valueJson(value);
    }
    return withResult({{"task", kernel.task},
                       {"trial", orNull(kernel.trial)},
                       {"winner", kernel.winner},
                       {"baseline", kernel.baseline},
                       {"config", config},
                       {"verdict", orNull(kernel.verdict)},
                       {"timed", kernel.timed},
                       {"serves", orNull(kernel.serves)},
                       {"device", orNull(kernel.device)},
                       {"instruction_set", orNull(kernel.set)}},
                      kernel.unit, kernel.seconds);
}

ExitStatus writeExport(const Arguments& arguments) {
    // Only these stop of themselves when asked.
    const bool isCode = std::ranges::any_of(exportFormats(), [&](const ExportFormat& format) {
        return format.name == arguments.text("--format") && format.isCode();
    });
    const auto trialId = [](const std::string& text) { return Arguments{{{"--trial", {text}}}}.trial(); };
    const ExportSummary summary = exportStudy({.study = arguments.study(),
                                               .format = arguments.text("--format"),
                                               .out = arguments.path("--out"),
                                               .name = arguments.text("--name"),
                                               .target = arguments.text("--target"),
                                               .threads = arguments.threads(),
                                               .tasks = arguments.all("--task"),
                                               .bestOnly = arguments.has("--best"),
                                               .model = arguments.path("--model"),
                                               .settingsFile = arguments.path("--settings"),
                                               .statuses = arguments.statuses(),
                                               .chosen = transformed(arguments.all("--trial"), trialId),
                                               .mix = arguments.mix(),
                                               .devices = arguments.all("--device"),
                                               .allowsBlas = !arguments.has("--no-blas"),
                                               .watcher = isCode ? interruptWatcher() : [] {}});
    const Json notices = printNotes(summary.notices);
    const std::vector<std::string> files = transformed(summary.files, pathText);
    const std::string configs =
        join(summary.kernels, "", [](const ExportedKernel& kernel) { return printableLines(descriptionOf(kernel)); });
    if (files.empty() && !arguments.json()) {
        printAside(configs); // Standard output holds the text alone, for a script to use.
    }
    arguments.answer({{"format", arguments.text("--format")},
                      {"files", files},
                      {"notices", notices},
                      {"configs", transformed(summary.kernels, exportedJson)},
                      {"blas", orNull(summary.blas)},
                      {"text", orNull(summary.text)}},
                     files.empty() ? printableLines(summary.text)
                                   : concat(configs, "Wrote ", join(files, "\nWrote "), "\n"));
    return Done;
}

} // namespace

Command exportCommand() {
    using Kind = Parameter::Kind;
    return {
        "export",
        "Write the winners or the whole model as a C library, a config as flags, a table or a report",
        "--study resnet.tw --format library --name resnet --out resnet",
        {studyParameter(),
         {"--format", "FORMAT", join(exportFormats(), ", ", &ExportFormat::name), Kind::Required},
         {"--out", "PATH", "A file, or the folder of a library or a model. Without it, one config's text is printed"},
         {"--name", "NAME", "Names a library's files and symbols (default: the study's name), or the CMake target"},
         {"--target", "TARGET",
          "Rebuild a library for another system, such as avx2-windows, or for any CPU: sse2+avx2+avx512"},
         {"--device", "NAME", "Only the results of this device; may be repeated", Kind::Repeated},
         {"--threads", "N", "Only the results for this thread count"},
         {"--task", "ID", "Only this task; may be repeated", Kind::Repeated},
         {"--trial", "ID", "This trial in place of its task's winner; may be repeated", Kind::Repeated},
         {"--status", "STATUS", "Only trials that ended so; may be repeated", Kind::Repeated},
         {"--model", "FILE", "Where the study's model is now, if it has moved"},
         {"--mix", "N", "This mix of a model's precisions, in place of the chosen one"},
         {"--settings", "FILE", "The settings file, should a kernel have to be built or checked again"},
         {"--no-blas", "", "Only kernels that call no BLAS, so that the library needs nothing", Kind::Flag},
         {"--best", "", "A table of the winners instead of every trial", Kind::Flag}},
        writeExport};
}

} // namespace tw::cli
