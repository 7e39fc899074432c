#include "app/cli/command.h"
#include "app/cli/output.h"
#include "engine/actions/export/exporting.h"
#include "engine/base/text.h"

namespace tw::cli {
namespace {

ExitStatus writeExport(const Arguments& arguments) {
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
                                               .statuses = arguments.statuses()});
    const Json notices = printNotes(summary.notices);
    const std::vector<std::string> files = transformed(summary.files, pathText);
    arguments.answer({{"format", arguments.text("--format")}, {"files", files}, {"notices", notices}},
                     concat("Wrote ", join(files, "\nWrote "), "\n"));
    return Done;
}

} // namespace

Command exportCommand() {
    using Kind = Parameter::Kind;
    return {"export",
            "Write the winners or the whole model as a C library, the trials as a table, or a report",
            "--study resnet.tw --format library --name resnet --out resnet",
            {studyParameter(),
             {"--format", "FORMAT", join(exportFormats(), ", ", &ExportFormat::name), Kind::Required},
             {"--out", "PATH", "A file, or the folder of a library or a model", Kind::Required},
             {"--name", "NAME", "Names a library's files and symbols (default: the study's name)"},
             {"--target", "TARGET", "Rebuild a library for another system, such as avx2-windows"},
             {"--threads", "N", "Only the results for this thread count"},
             {"--task", "ID", "Only this task; may be repeated", Kind::Repeated},
             {"--status", "STATUS", "Only trials that ended so; may be repeated", Kind::Repeated},
             {"--model", "FILE", "Where the study's model is now, if it has moved"},
             {"--settings", "FILE", "The settings file, should your own kernel have to be built again"},
             {"--best", "", "A table of the winners instead of every trial", Kind::Flag}},
            writeExport};
}

} // namespace tw::cli
