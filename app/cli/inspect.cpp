// The commands that show or save the code behind a trial: inspect and reproduce.
#include "app/cli/assembly_report.h"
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

void noteCaveat(const std::string& caveat) {
    if (!caveat.empty()) {
        printNote(caveat);
    }
}

void showAssembly(const Study& study, const Arguments& arguments) {
    const std::optional<std::int64_t> other = integerFrom(arguments.text("--against"));
    if (arguments.has("--against") && !other) {
        throw InputError("bad_option", concat("--against is '", arguments.text("--against"), "'; give a trial's id."));
    }
    const TrialAssembly listed = assemblyOfTrial(study, arguments.trial(), optionsFrom(arguments));
    noteCaveat(listed.caveat);
    Json json = jsonOfAssembly(listed);
    if (!other) {
        arguments.answer(json, printableLines(assemblyReport(listed)));
        return;
    }
    const TrialAssembly against = assemblyOfTrial(study, *other, optionsFrom(arguments));
    noteCaveat(against.caveat == listed.caveat ? "" : against.caveat);
    json["against"] = jsonOfAssembly(against);
    arguments.answer(json, printableLines(assemblyComparison(listed, against)));
}

ExitStatus inspect(const Arguments& arguments) {
    const std::map<std::string, CodeView> views = {
        {"source", CodeView::Source}, {"loops", CodeView::Loops}, {"ir", CodeView::Ir}};
    const std::int64_t id = arguments.trial();
    const std::string view = arguments.text("--show");
    if (arguments.has("--show") && !views.contains(view) && view != "assembly" && view != "stack") {
        throw InputError("bad_option", concat("--show is '", view, "'; give source, loops, ir, assembly or stack."));
    }
    if (arguments.has("--against") && view != "assembly") {
        throw InputError("bad_option", "--against compares two trials' assembly; add --show assembly.");
    }
    const Study study(arguments.study());
    if (view.empty()) {
        printTrial(study, id, arguments.json());
    } else if (view == "assembly") {
        showAssembly(study, arguments);
    } else if (view == "stack") {
        const SourceStack stack = stackOfTrial(study, id, optionsFrom(arguments));
        noteCaveat(stack.caveat);
        Json json = jsonOfStack(id, stack);
        json["show"] = view;
        arguments.answer(json, stackReport(stack).substr(1));
    } else {
        const CodeListing code = codeOfTrial(study, id, views.at(view), optionsFrom(arguments));
        noteCaveat(code.caveat);
        arguments.answer({{"id", id}, {"show", view}, {"text", code.text}}, printableLines(code.text));
    }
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
    return {"inspect",
            "Show one trial in full, or its source, loop nest, IR, assembly or stack",
            "--study resnet.tw --trial 17 --show loops",
            {studyParameter(),
             trialParameter(),
             {"--show", "WHAT", "source, loops, ir, assembly, or the stack of a crash"},
             {"--against", "ID", "With --show assembly: a second trial, whose hot loop is set beside the first"},
             settingsParameter()},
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
