// The commands that show or save the code behind a trial: inspect and reproduce.
#include "app/cli/trial_report.h"
#include "engine/actions/inspect/inspection.h"
#include "engine/base/error.h"
#include "engine/base/text.h"

#include <map>

namespace tw::cli {
namespace {

InspectionOptions optionsFrom(const Arguments& arguments) {
    return {arguments.path("--settings"), interruptWatcher()};
}

ExitStatus inspect(const Arguments& arguments) {
    const std::map<std::string, CodeView> views = {{"source", CodeView::Source},
                                                   {"loops", CodeView::Loops},
                                                   {"ir", CodeView::Ir},
                                                   {"assembly", CodeView::Assembly}};
    const std::int64_t id = arguments.trial();
    const std::string view = arguments.text("--show");
    if (arguments.has("--show") && !views.contains(view)) {
        throw InputError("bad_option", concat("--show is '", view, "'; give source, loops, ir or assembly."));
    }
    const Study study(arguments.study());
    if (view.empty()) {
        printTrial(study, id, arguments.json());
        return Done;
    }
    const CodeListing code = codeOfTrial(study, id, views.at(view), optionsFrom(arguments));
    if (!code.caveat.empty()) {
        printNote(code.caveat);
    }
    arguments.answer({{"id", id}, {"show", view}, {"text", code.text}}, printableLines(code.text));
    return Done;
}

ExitStatus reproduce(const Arguments& arguments) {
    const std::int64_t id = arguments.trial();
    if (arguments.text("--out").empty()) {
        throw InputError("bad_option", "--out is empty; name a new folder.");
    }
    const std::filesystem::path folder = std::filesystem::absolute(arguments.path("--out"));
    const auto files = saveReproduction(Study(arguments.study()), id, folder, optionsFrom(arguments));
    arguments.answer({{"id", id}, {"folder", pathText(folder)}, {"files", transformed(files, pathText)}},
                     concat("Wrote ", printable(pathText(folder)), ". Its README.md says how to build and run it.\n"));
    return Done;
}

} // namespace

Command inspectCommand() {
    return {
        "inspect",
        "Show one trial in full, or its source, loop nest, IR or assembly",
        "--study resnet.tw --trial 17 --show loops",
        {studyParameter(), trialParameter(), {"--show", "WHAT", "source, loops, ir or assembly"}, settingsParameter()},
        inspect};
}

Command reproduceCommand() {
    return {"reproduce",
            "Save a folder that builds and checks a trial without Tunewright",
            "--study blur.tw --trial 17 --out trial-17",
            {studyParameter(),
             trialParameter(),
             {"--out", "FOLDER", "A new or empty folder", Parameter::Kind::Required},
             settingsParameter()},
            reproduce};
}

} // namespace tw::cli
