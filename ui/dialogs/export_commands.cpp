#include "engine/actions/export/exporting.h"
#include "ui/common/job.h"
#include "ui/common/widgets.h"
#include "ui/dialogs/export_dialog.h"
#include "ui/session/background.h"
#include "ui/session/study_controller.h"
#include "ui/workbench.h"

#include "engine/workloads/program/program_text.h"
#include "ui/features.h"
#include <QClipboard>
#include <QGuiApplication>

namespace tw::ui {
namespace {

/// The selected trial, or else the best of the task in view. Null unless it is correct.
const TrialEntry* trialToCopy(StudyController& controller) {
    const Selection& selection = *controller.selection();
    const StudyData& data = *controller.data();
    const int trial = selection.trial() != Selection::none ? selection.trial() : data.indexOfBest(selection.task());
    return trial != Selection::none && data.trials()[trial].status == Status::Ok ? &data.trials()[trial] : nullptr;
}

void copyConfig(Workbench& bench, Job& job, const std::string& format, const QString& what) {
    const TrialEntry* trial = trialToCopy(*bench.controller());
    if (trial == nullptr) {
        return;
    }
    const ExportRequest request{.study = bench.controller()->file(), .format = format, .chosen = {trial->id}};
    const auto done = [&bench, what](const ExportSummary& summary) {
        // On one line, so that a terminal does not run the flags as they are pasted.
        const QString text = qtText(summary.text);
        QGuiApplication::clipboard()->setText(text.count('\n') == 1 ? text.trimmed() : text);
        const QString outcome = QString("Copied the config of trial %1 as %2. ").arg(summary.trials.front()).arg(what);
        bench.messages()->showNotice((outcome + windowText(summary.notices).replace('\n', ' ')).trimmed());
    };
    fetchInBackground(
        job.restart(), [request] { return exportStudy(request); }, done,
        [&bench](const Problem& problem) { bench.messages()->showProblem(problem); });
}

} // namespace

void installExportCommands(Workbench& bench) {
    StudyController* controller = bench.controller();
    const auto hasCode = [controller] {
        return controller->selection()->trial() != Selection::none && trialToCopy(*controller) != nullptr &&
               !controller->data()->conditions().imported();
    };
    const auto hasConfig = [controller] { return trialToCopy(*controller) != nullptr; };
    const auto hasMacros = [controller] {
        const StudyData& data = *controller->data();
        const TrialEntry* trial = trialToCopy(*controller);
        return trial != nullptr && (data.conditions().imported() || !data.tasks()[trial->task].task.isOperator());
    };
    const auto copyAs = [&bench, job = std::make_shared<Job>()](const char* format, const char* what) {
        return [&bench, job, format, what] { copyConfig(bench, *job, format, what); };
    };
    constexpr auto edit = Command::Group::Edit;
    bench.addCommand({edit, "copyFlags", "Copy as -&D Flags", Qt::CTRL | Qt::SHIFT | Qt::Key_C,
                      copyAs("flags", "flags"), hasMacros});
    bench.addCommand({edit, "copyJson", "Copy as &JSON", {}, copyAs("config", "JSON"), hasConfig});
    bench.addCommand({edit, "copyCMake", "Cop&y as CMake", {}, copyAs("cmake", "CMake"), hasMacros});
    bench.addCommand({edit,
                      "copyCommands",
                      "Copy as C&ommands",
                      {},
                      copyAs(usualShell() == Shell::Sh ? "sh" : "powershell", "commands"),
                      [controller, hasConfig] { return hasConfig() && controller->data()->isOfProgram(); }});
    bench.addCommand({edit,
                      "exportTrial",
                      "E&xport This Trial…",
                      {},
                      [&bench, controller] { askToExport(controller, &bench, ExportOf::SelectedTrial); },
                      hasCode});
}

} // namespace tw::ui
