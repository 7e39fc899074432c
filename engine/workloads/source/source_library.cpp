// An own kernel's library is the very module that was timed, or else one that was built and checked again.
#include "engine/workloads/source/source_library.h"

#include "engine/base/error.h"
#include "engine/base/platform/host.h"
#include "engine/base/qt/template_text.h"
#include "engine/trial/facts.h"
#include "engine/workloads/picks.h"
#include "engine/workloads/source/shipment.h"
#include "engine/workloads/source/source_workload.h"
#include "engine/workloads/source/wrapper.h"
#include "engine/workloads/staleness.h"
#include "templates.h"

#include <QRegularExpression>
#include <QString>

#include <algorithm>

namespace tw {
namespace {

/// The chosen trial, or the winner of the latest run whose results are current. Nothing if there is no correct trial.
std::optional<Pick> currentPick(const Study& study, const Staleness& staleness, const Task& task,
                                const LibraryRequest& request) {
    if (std::optional<Pick> chosen = pickOf(study, task, {}, request.chosen)) {
        return chosen;
    }
    std::string firstReason;
    for (const RunConditions& conditions :
         nearestTo({request.threads}, onDevices(request.devices, staleness.preferred(study.runs())))) {
        const bool wanted = conditions.target == request.target.value_or(conditions.target);
        if (std::optional<Best> best = wanted ? study.best(task, conditions) : std::nullopt) {
            const std::string reason = staleForExport(staleness, best->trial, request);
            if (reason.empty()) {
                return Pick{std::move(*best)};
            }
            firstReason = firstReason.empty() ? reason : firstReason;
        }
    }
    if (!firstReason.empty()) {
        throw InputError("stale_results",
                         {"The results of ", task.id, " are stale: ", firstReason, ". ", Remedy{Remedy::UpdateResults},
                          ", which times only what has changed, then export."});
    }
    return std::nullopt;
}

/// The task with the other sizes of its kernel, as the preferred run had them, or as many as the request names.
std::vector<Task> wantedSizes(const Study& study, const Staleness& staleness, const Task& task,
                              const LibraryRequest& request) {
    const std::vector<Run> runs = latestFirst(study.runs());
    for (const RunConditions& conditions : staleness.preferred(runs)) {
        for (const Run& run : runs) {
            std::vector<Task> tasks =
                run.conditions == conditions ? study.workload(run.workload).tasks.tasks : std::vector<Task>();
            std::erase_if(tasks, [&](const Task& one) {
                return !request.tasks.empty() && std::ranges::count(request.tasks, one.id) == 0;
            });
            if (std::ranges::count(tasks, task.id, &Task::id) > 0) {
                return tasks;
            }
        }
    }
    return {task};
}

} // namespace

std::vector<Pick> picksFor(const Study& study, const Task& task, LibraryRequest request,
                           std::vector<Message>& notices) {
    const Staleness staleness(study);
    if (!request.target && !request.chosen.empty()) {
        request.target = request.chosen.front().conditions.target;
    }
    std::vector<Pick> picks;
    std::vector<std::string> leftOut;
    for (const Task& size : wantedSizes(study, staleness, task, request)) {
        std::optional<Pick> pick = currentPick(study, staleness, size, request);
        if (pick && pick->conditions.target == request.target.value_or(pick->conditions.target)) {
            request.target = pick->conditions.target;
            request.threads = pick->conditions.threads;
            picks.push_back(std::move(*pick));
        } else {
            leftOut.push_back(size.id);
        }
    }
    if (picks.empty()) {
        throw InputError("nothing_to_export",
                         {"The study has no correct trial of ", join(leftOut, " or "),
                          request.threads ? Message(" with ", threadsOption(*request.threads)) : Message(),
                          request.target ? concat(" for ", nameOf(*request.target)) : "",
                          ". An own kernel is exported as it was timed, so tune it that way first."});
    }
    if (!leftOut.empty()) {
        notices.emplace_back("Left out, for want of a correct trial: ", join(leftOut, ", "), ".");
    }
    return picks;
}

namespace {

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

std::string checkedSizes(const WorkloadRecord& workload, const KernelSummary& summary, const Task& task) {
    const std::vector<Task>& tasks = workload.tasks.tasks;
    const auto position = std::ranges::find(tasks, task.id, &Task::id) - tasks.begin();
    return position < std::ssize(summary.sizes) ? commentText(sizeText(summary.sizes[position]))
                                                : "the kernel file's sizes";
}

Fields fieldsFor(const Best& best, const KernelSummary& summary, const std::string& name) {
    const Target& target = best.conditions.target;
    const std::vector<std::string> flags = flagsOf(summary.flags, best.trial.config, summary.knobKinds);
    const std::string origin = concat("Trial ", best.trial.id, best.trial.baseline ? ", the baseline," : "", " of ",
                                      best.task.id, " on ", best.conditions.cpu, ": ", speedText(best));
    Fields fields{{"NAME", name},
                  {"TARGET", nameOf(target)},
                  {"ISA", nameOf(target.isa)},
                  {"ORIGIN", commentText(origin)},
                  {"PROTOTYPE", exportedPrototype(summary)},
                  {"FLAGS", flags.empty() ? "none" : commentText(join(flags, " "))},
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

void addOneSize(Library& library, const Study& study, const Pick& pick, const WorkloadRecord& workload,
                const LibraryRequest& request) {
    const std::string& name = request.name;
    const KernelSummary summary = summaryOf(workload);
    std::string command;
    const std::string module = moduleOfTrial(study, pick.trial.id, request, library, &command);
    Fields fields = fieldsFor(pick, summary, name);
    fields["BUILD"] = buildAdvice(command, name, hostTarget().os);
    fields["CHECKED"] = checkedSizes(workload, summary, pick.task);
    library.contents = {{LibraryLayout(name, library.target.os).header, filled(templates::own_kernel_h_in, fields)},
                        {concat("include/", name, "_knobs.h"), filled(templates::own_kernel_knobs_h_in, fields)}};
    Shipment shipment{{summary.entry}, module};
    shipment.kernel = presentKernel(workload, pick.task.id);
    addStaticLibrary(library, shipment, runOfTrial(study, pick.trial), pick.trial.config, request);
    addShipment(library, shipment, request);
}

} // namespace

std::string moduleOfTrial(const Study& study, std::int64_t trial, const LibraryRequest& request, Library& library,
                          std::string* compileCommand) {
    // A trial without its command is from before the present check, and its module may change the floating-point mode.
    RebuiltKernel module{study.kernel(trial).value_or(KernelObject()).code,
                         factOf(study.trial(trial)->outcome, compileFact)};
    if (module.code.empty() || module.compileCommand.empty()) {
        if (!request.rebuild) {
            throw InputError("nothing_to_export", concat("The study no longer has the library of trial ", trial, '.'));
        }
        module = request.rebuild(trial);
    }
    library.notices.insert(library.notices.end(), module.notices.begin(), module.notices.end());
    if (compileCommand != nullptr) {
        *compileCommand = module.compileCommand;
    }
    return std::move(module.code);
}

Run runOfTrial(const Study& study, const Trial& trial) {
    const std::vector<Run> runs = study.runs();
    const auto run = std::ranges::find(runs, trial.run, &Run::id);
    return run == runs.end() ? Run() : *run;
}

std::string exportedPrototype(const KernelSummary& summary) {
    static const QRegularExpression elements(R"(\[\d+\])");
    return summary.sizes.empty() ? summary.prototype
                                 : QString::fromStdString(summary.prototype).remove(elements).toStdString();
}

Library SourceWorkload::library(const Study& study, const Task& task, const LibraryRequest& request) const {
    Library library;
    const std::vector<Pick> picks = picksFor(study, task, request, library.notices);
    const WorkloadRecord workload = study.workload(runOfTrial(study, picks.front().trial).workload);
    const KernelSummary summary = summaryOf(workload);
    library.target = picks.front().conditions.target;
    library.kernels = transformed(picks, [&](const Pick& pick) { return exportedKernel(pick, summary.entry); });
    requireChosenIn(library, request.chosen);
    if (std::ranges::any_of(
            picks, [](const Pick& one) { return one.isWinner && !one.lead().verified && !one.trial.baseline; })) {
        library.notices.emplace_back(unverifiedNotice);
    }
    const bool dispatches = !summary.sizes.empty() && request.tasks.size() != 1;
    if (study.tasks().size() > (dispatches ? summary.sizes.size() : 1)) {
        library.notices.emplace_back("This library holds the kernel ", dispatches ? summary.id : task.id,
                                     " alone; export other tasks", Remedy{Remedy::WithOption, {"task"}}, ".");
    }
    if (summary.gpu && picks.size() > 1) {
        throw InputError("bad_option", {"A GPU's kernel is exported for one size at a time; name that",
                                        Remedy{Remedy::WithOption, {"task"}}, "."});
    }
    if (summary.gpu) {
        Fields fields = fieldsFor(picks.front(), summary, request.name);
        fields["CHECKED"] = checkedSizes(workload, summary, picks.front().task);
        addGpuKernel(library, picks.front(), workload, std::move(fields), request.name);
    } else if (dispatches) {
        addDispatcher(library, study, picks, request);
    } else if (!request.preview) {
        addOneSize(library, study, picks.front(), workload, request);
    }
    return library;
}

} // namespace tw
