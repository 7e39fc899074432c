#include "engine/actions/doctor.h"
#include "ui/common/format.h"
#include "ui/common/message_bar.h"
#include "ui/dialogs/fields.h"
#include "ui/features.h"
#include "ui/session/study_controller.h"
#include "ui/workbench.h"

#include <QDesktopServices>
#include <QDir>
#include <QUrl>

#include <memory>

namespace tw::ui {
namespace {

/// The study's latest failure, with all that its tools printed.
NamedTexts lastFailureIn(const std::filesystem::path& study, std::int64_t trial) {
    const std::optional<Trial> failed = trial == 0 ? std::nullopt : Study(study).trial(trial);
    if (!failed) {
        return {};
    }
    const Outcome& outcome = failed->outcome;
    return {{"Last failed trial", concat(nameOf(outcome.status), " in the phase ", nameOf(outcome.phase), ". ",
                                         outcome.message, "\n", outcome.log)}};
}

void writeDiagnostics(Workbench& bench, const QString& file, NamedTexts seen) {
    const StudyController& controller = *bench.controller();
    std::int64_t failed = 0;
    for (const TrialEntry& trial : controller.data()->trials()) {
        failed = trial.status == Status::Ok ? failed : trial.id;
    }
    if (!controller.file().empty()) {
        seen.emplace_back("Study", pathText(controller.file()));
    }
    bench.messages()->showNotice("Checking each stage…");
    runInBackground(
        &bench,
        [=, study = controller.file()]() mutable {
            const NamedTexts failure = lastFailureIn(study, failed);
            seen.insert(seen.end(), failure.begin(), failure.end());
            saveDiagnostics(diagnose({}, [] {}), enginePath(file), seen);
        },
        [&bench, file] {
            bench.messages()->showNotice(
                QString("Saved %1, without your name or home folder. Read it before you send it.")
                    .arg(QDir::toNativeSeparators(file)));
            bench.messages()->offer("Open", [file] { QDesktopServices::openUrl(QUrl::fromLocalFile(file)); });
        },
        [&bench](const QString& problem) { bench.messages()->showProblem(problem); });
}

} // namespace

void installDiagnostics(Workbench& bench) {
    // Its message may have been dismissed by the time that the user asks.
    const auto lastRunError = std::make_shared<std::string>();
    QObject::connect(bench.controller(), &StudyController::runEnded, &bench, [lastRunError](const RunSummary& run) {
        if (run.state == RunState::Failed) {
            *lastRunError = concat(run.errorCode, ". ", run.errorMessage.text());
        }
    });
    const auto ask = [&bench, lastRunError] {
        NamedTexts seen{{"Message", bench.messages()->isVisible() ? bench.messages()->text().toStdString() : ""},
                        {"Last failed run", *lastRunError}};
        std::erase_if(seen, [](const auto& entry) { return entry.second.empty(); });
        chooseFile(&bench, "Save Diagnostics", QFileDialog::AnyFile, "Text files (*.txt)",
                   exportFolder() + "/tunewright-diagnostics.txt",
                   [&bench, seen](const QString& file) { writeDiagnostics(bench, file, seen); });
    };
    bench.addCommand({Command::Group::Help, "saveDiagnostics", "Save &Diagnostics…", {}, ask});
}

} // namespace tw::ui
