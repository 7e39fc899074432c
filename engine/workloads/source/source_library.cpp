// An own kernel's library is the very module that was timed, or else one that was built and checked again.
#include "engine/base/error.h"
#include "engine/base/platform/host.h"
#include "engine/base/qt/template_text.h"
#include "engine/trial/facts.h"
#include "engine/workloads/source/fingerprint.h"
#include "engine/workloads/source/source_workload.h"
#include "engine/workloads/source/wrapper.h"
#include "engine/workloads/staleness.h"
#include "templates.h"

#include <QRegularExpression>
#include <QString>

#include <algorithm>

namespace tw {
namespace {

/// That of the latest run whose results are current.
Best currentWinner(const Study& study, const Task& task, const LibraryRequest& request) {
    const Staleness staleness(study);
    std::string firstReason;
    for (const RunConditions& conditions : nearestTo({request.threads}, staleness.preferred(study.runs()))) {
        const bool wanted = conditions.target == request.target.value_or(conditions.target);
        if (std::optional<Best> best = wanted ? study.best(task, conditions) : std::nullopt) {
            const std::string reason =
                request.threads ? staleness.reasonAtItsThreads(best->trial) : staleness.reasonFor(best->trial);
            if (reason.empty()) {
                return std::move(*best);
            }
            firstReason = firstReason.empty() ? reason : firstReason;
        }
    }
    if (!firstReason.empty()) {
        throw InputError("stale_results", concat("The results of ", task.id, " are stale: ", firstReason,
                                                 ". Tune it again, then export."));
    }
    throw InputError("nothing_to_export",
                     {"The study has no correct trial of ", task.id,
                      request.threads ? Message(" with ", threadsOption(*request.threads)) : Message(),
                      request.target ? concat(" for ", nameOf(*request.target)) : "",
                      ". An own kernel is exported as it was timed, so tune it that way first."});
}

/// Never a file in the study's folder, which may have been replaced since it was timed.
RebuiltKernel moduleOf(const Study& study, const Trial& trial, const LibraryRequest& request) {
    // A trial without its command is from before the present check, and its module may change the floating-point mode.
    std::string command = factOf(study.trial(trial.id)->outcome, compileFact);
    if (std::optional<KernelObject> kept = study.kernel(trial.id); kept && !kept->code.empty() && !command.empty()) {
        return {std::move(kept->code), std::move(command)};
    }
    if (!request.rebuild) {
        throw InputError("nothing_to_export", concat("The study no longer has the library of trial ", trial.id, '.'));
    }
    return request.rebuild(trial.id);
}

/// The same to a shell, but it neither ends a comment nor seems to start one.
std::string commandInComment(const std::string& command, Os os) {
    const QString apart = os == Os::Windows ? R"(\1"")" : R"(\1'')";
    static const QRegularExpression risky(R"((\*(?=/)|/(?=\*)|\?(?=\?)))");
    static const QRegularExpression control(R"([\x00-\x09\x0b-\x1f])");
    return QString::fromStdString(command)
        .replace(control, " ")
        .replace(risky, apart)
        .replace("\n", "\n *     ")
        .toStdString();
}

std::string buildAdvice(const std::string& command, const std::string& name, Os os) {
    if (command.ends_with(" -include") || command.ends_with(" /FI")) {
        return concat("For the speed that was measured, compile your source with this very command, in its folder and "
                      "with\n * a copy of ",
                      name, "_knobs.h there:\n *     ", commandInComment(command, os), " ", name, "_knobs.h");
    }
    return concat(
        "For the speed that was measured, compile your source as your build function did its wrapper, with\n * ", name,
        "_knobs.h included first:\n *     ", commandInComment(command, os));
}

KernelSummary summaryFor(const Study& study, const Trial& trial) {
    const std::vector<Run> runs = study.runs();
    const auto run = std::ranges::find(runs, trial.run, &Run::id);
    return summaryOf(study.workload(run == runs.end() ? 0 : run->workload));
}

std::string linkProperty(const LibraryLayout& layout, Os os) {
    return os == Os::Windows ? concat("IMPORTED_IMPLIB \"${_tw_root}/", layout.importLibrary, '"')
                             : concat("IMPORTED_NO_SONAME ", os == Os::Linux ? "TRUE" : "FALSE");
}

Fields fieldsFor(const Best& best, const KernelSummary& summary, const std::string& name) {
    const Target& target = best.conditions.target;
    const LibraryLayout layout(name, target.os);
    const std::vector<std::string> flags = flagsOf(summary.flags, best.trial.config, summary.knobKinds);
    const std::string origin = concat("Trial ", best.trial.id, best.trial.baseline ? ", the baseline," : "", " of ",
                                      best.task.id, " on ", best.conditions.cpu, ": ", speedText(best));
    Fields fields{{"NAME", name},
                  {"TARGET", nameOf(target)},
                  {"ISA", nameOf(target.isa)},
                  {"ORIGIN", commentText(origin)},
                  {"PROTOTYPE", summary.prototype},
                  {"FLAGS", flags.empty() ? "none" : commentText(join(flags, " "))},
                  {"SHARED", layout.sharedLibrary},
                  {"LINKED_AS", linkProperty(layout, target.os)},
                  {"MACROS", ""},
                  {"PLAIN", ""},
                  {"PREFIXED", ""}};
    const std::string prefix = QString::fromStdString(name).toUpper().toStdString() + "_";
    for (const auto& [knob, value] : macrosOf(best.trial.config, summary.knobKinds)) {
        const std::string definition = concat(knob, value.empty() ? "" : " ", value, "\n");
        fields["MACROS"] += "#define " + definition;
        fields["PREFIXED"] += concat("#define ", prefix, definition);
        fields["PLAIN"] += concat("#ifndef ", knob, "\n#define ", definition, "#endif\n");
    }
    fields["MACROS"] += concat("#define TW_THREADS ", best.conditions.threads, "\n");
    if (!flags.empty()) {
        fields["PREFIXED"] += concat("/* Built with ", fields["FLAGS"], " */\n");
    }
    return fields;
}

} // namespace

Library SourceWorkload::library(const Study& study, const Task& task, const LibraryRequest& request) const {
    const Best best = currentWinner(study, task, request);
    const KernelSummary summary = summaryFor(study, best.trial);
    Library library{best.conditions.target, {{task.id, summary.entry, best.trial.id, best.trial.baseline}}};
    if (!best.lead().verified && !best.trial.baseline) {
        library.notices.emplace_back(unverifiedNotice);
    }
    if (study.tasks().size() > 1) {
        library.notices.emplace_back("This library holds the kernel ", task.id, " alone; export other tasks",
                                     Remedy{Remedy::WithOption, {"task"}}, ".");
    }

    const std::string& name = request.name;
    const Os os = library.target.os;
    const LibraryLayout layout(name, os);
    RebuiltKernel module = moduleOf(study, best.trial, request);
    library.notices.insert(library.notices.end(), module.notices.begin(), module.notices.end());
    Fields fields = fieldsFor(best, summary, name);
    fields["BUILD"] = buildAdvice(module.compileCommand, name, hostTarget().os);
    std::vector<LibraryFile>& files = library.contents;
    files = {{layout.header, filled(templates::own_kernel_h_in, fields)},
             {concat("include/", name, "_knobs.h"), filled(templates::own_kernel_knobs_h_in, fields)},
             {layout.package, filled(templates::own_kernel_cmake_in, fields)},
             {layout.sharedLibrary, std::move(module.code)}};
    if (os == Os::MacOs && name != summary.entry) {
        // Programs look for a library there by the name that it was linked with.
        files.push_back({LibraryLayout(summary.entry, os).sharedLibrary, files.back().contents});
    } else if (os == Os::Windows) {
        files.push_back(
            {concat("lib/", name, ".def"), concat("LIBRARY ", name, ".dll\nEXPORTS\n", summary.entry, "\n")});
        library.notices.emplace_back("For an import library, run this in the lib folder: lib /def:", name,
                                     ".def /machine:", library.target.isArm() ? "arm64" : "x64");
    }
    return library;
}

} // namespace tw
