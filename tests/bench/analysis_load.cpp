// How quickly each analysis view answers in a large study, and how long it holds up the window's thread.
//
//     QT_QPA_PLATFORM=offscreen bench_analysis_load [TRIALS]
#include "tests/results/charts/made_study.h"
#include "tests/study/scratch_folder.h"
#include "ui/analysis/analysis_view.h"
#include "ui/analysis/views.h"
#include "ui/common/theme.h"
#include "ui/plots/view_stack.h"
#include "ui/session/study_controller.h"

#include <QAbstractButton>
#include <QApplication>
#include <QThread>
#include <QThreadPool>

#include <algorithm>
#include <cstdio>

using namespace tw;
using namespace tw::ui;

namespace {

double millisecondsOf(const std::function<void()>& action) {
    QElapsedTimer clock;
    clock.start();
    action();
    return static_cast<double>(clock.nsecsElapsed()) / 1e6;
}

/// Returns the longest turn of the event loop.
double runUntil(const std::function<bool()>& done) {
    double longest = 0;
    for (int turnsSinceDone = 0; turnsSinceDone < 3; turnsSinceDone += done() ? 1 : 0) {
        longest = std::max(longest, millisecondsOf([] { QCoreApplication::processEvents(); }));
        QThread::msleep(1);
    }
    return longest;
}

void measure(QWidget& page, Selection& selection, const char* button, const char* name) {
    const auto* view = static_cast<AnalysisView*>(page.findChild<QFrame*>(name));
    const auto isCurrent = [view, &selection] { return !selection.isBusy() && view->isCurrent(); };
    double stall = 0;
    const auto answerTo = [&](const std::function<void()>& action) {
        return millisecondsOf([&] {
            const double acting = millisecondsOf(action);
            stall = std::max({stall, acting, runUntil(isCurrent)});
        });
    };
    const double first = answerTo([&] { page.findChild<QAbstractButton*>(button)->click(); });
    std::vector<double> redraws;
    for (int trial = 0; trial < 21; ++trial) {
        selection.selectTrial(trial);
        redraws.push_back(runUntil(isCurrent));
    }
    std::ranges::sort(redraws);
    const double filtered = answerTo([&] { selection.setFilter({.words = {"layout=[2"}}); });
    answerTo([&] { selection.setFilter({}); });
    std::printf("%-22s %10.0f %10.0f %10.1f %14.1f\n", name, first, filtered, redraws[redraws.size() / 2], stall);
}

} // namespace

int main(int argc, char** argv) try {
    const QApplication application(argc, argv);
    applyAppearance(Appearance::Light);
    const test::ScratchFolder folder;
    test::addRun(folder / "large.tw");
    test::multiplyTrials(folder / "large.tw", QApplication::arguments().value(1, "100000").toInt() / 120);

    StudyController controller;
    controller.open(folder / "large.tw");
    runUntil([&] { return !controller.data()->trials().empty() && controller.data()->unread() == 0; });
    const std::unique_ptr<QWidget> page(makeAnalysisPage(&controller));
    page->resize(900, 480);
    page->show();
    std::printf("%zu trials, in ms. The first view also reads them.\n%-22s %10s %10s %10s %14s\n",
                controller.data()->trials().size(), "View", "Shown", "Filtered", "Redraw", "Longest stall");
    for (const auto& [button, name] :
         {std::pair("showImportance", "knob-importance"), std::pair("showKnob", "speed-by-knob"),
          std::pair("showParallel", "parallel-coordinates"), std::pair("showRoofline", "roofline"),
          std::pair("showOverlay", "overlay")}) {
        measure(*page, *controller.selection(), button, name);
    }
    QThreadPool::globalInstance()->waitForDone();
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
