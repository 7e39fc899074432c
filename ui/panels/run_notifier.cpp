#include "ui/features.h"
#include "ui/panels/panels.h"
#include "ui/session/places.h"
#include "ui/session/study_controller.h"
#include "ui/workbench.h"

#include <QApplication>
#include <QSystemTrayIcon>

#include <utility>

namespace tw::ui {
namespace {

void announceEnd(Workbench& bench, QSystemTrayIcon* tray, bool failed) {
    // The window's dialogs count as the window.
    if (const QWidget* active = QApplication::activeWindow();
        active == &bench || (active != nullptr && active->parent() != nullptr)) {
        return;
    }
    const StudyData& data = *bench.controller()->data();
    // Some systems read markup in the body, so the user's own text is kept to the title.
    const QString title =
        failed ? "The run failed" : "Finished tuning " + workloadTitle(qtText(data.workload().source));
    const QString body = failed ? "The window says why." : headlineOf(data, false).first;
    QApplication::alert(&bench);
    tray->setToolTip("Tunewright\n" + title + '\n' + body);
    tray->show();
    tray->showMessage(title, body, failed ? QSystemTrayIcon::Warning : QSystemTrayIcon::Information);
}

} // namespace

void installRunNotifier(Workbench& bench) {
    StudyController* controller = bench.controller();
    // Qt's notifications come from an icon in the tray. It stays there only until the user is back.
    auto* tray = new QSystemTrayIcon(bench.windowIcon(), &bench);
    const auto comeBack = [&bench] {
        bench.setWindowState(bench.windowState() & ~Qt::WindowMinimized);
        bench.raise();
        bench.activateWindow();
    };
    QObject::connect(tray, &QSystemTrayIcon::messageClicked, &bench, comeBack);
    QObject::connect(tray, &QSystemTrayIcon::activated, &bench, comeBack);
    QObject::connect(qApp, &QGuiApplication::focusWindowChanged, tray, [tray](const QWindow* focused) {
        if (focused != nullptr) {
            tray->hide();
        }
    });

    QObject::connect(controller, &StudyController::runEnded, tray, [&bench, tray](const RunSummary& summary) {
        if (summary.state != RunState::Stopped) {
            announceEnd(bench, tray, summary.state == RunState::Failed);
        }
    });
    // The end of another program's run shows only in its study.
    QObject::connect(
        controller, &StudyController::statusChanged, tray,
        [&bench, tray, followed = std::filesystem::path()]() mutable {
            const RunStatus status = bench.controller()->status();
            const std::filesystem::path file = bench.controller()->file();
            if (status.attached) {
                followed = file;
            } else if (status.state != RunStatus::State::Elsewhere && std::exchange(followed, {}) == file &&
                       (status.state == RunStatus::State::Finished || status.state == RunStatus::State::Failed)) {
                announceEnd(bench, tray, status.state == RunStatus::State::Failed);
            }
        });
}

} // namespace tw::ui
