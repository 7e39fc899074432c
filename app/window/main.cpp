#include "engine/base/platform/terminal.h"
#include "engine/base/unexpected.h"
#include "ui/main_window.h"

#include <QApplication>
#include <QCommandLineParser>
#include <QFileOpenEvent>
#include <QMessageBox>
#include <QScopeGuard>
#include <QTextStream>
#include <QThread>
#include <QThreadPool>

#include <algorithm>
#include <cstdio>
#include <utility>

namespace {

int refuse(const QString& problem) {
    QTextStream(stderr) << "tunewright: " << problem << " See tunewright --help.\n";
    return 2;
}

/// Memory may run out on the window's own thread too, as while it takes in a very large study.
class Application : public QApplication {
public:
    using QApplication::QApplication;

    bool notify(QObject* receiver, QEvent* event) override {
        try {
            return QApplication::notify(receiver, event);
        } catch (const std::bad_alloc& error) {
            // The views are half updated, so nothing more of them is shown. Every trial is in the study already.
            if (thread() == QThread::currentThread() && !std::exchange(ending_, true)) {
                std::ranges::for_each(topLevelWidgets(), &QWidget::hide);
                QMessageBox::critical(nullptr, "Out of memory", QString::fromUtf8(tw::errorOf(error).what()));
                tw::endProgram(1);
            }
            throw;
        }
    }

private:
    bool ending_ = false;
};

/// macOS hands over a file that is opened from the Finder or the Dock as an event, and not as an argument.
class FileOpener : public QObject {
public:
    explicit FileOpener(tw::ui::MainWindow& window) : window_(window) { qApp->installEventFilter(this); }

protected:
    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (event->type() == QEvent::FileOpen) {
            window_.openFile(static_cast<QFileOpenEvent*>(event)->file());
        }
        return event->type() == QEvent::FileOpen;
    }

private:
    tw::ui::MainWindow& window_;
};

int runProgram(int argc, char** argv) {
    const Application application(argc, argv);
    QApplication::setOrganizationName("Tunewright");
    QApplication::setApplicationName("Tunewright");
    QApplication::setApplicationDisplayName("Tunewright");
    QApplication::setApplicationVersion(TUNEWRIGHT_VERSION);

    QCommandLineParser parser;
    parser.setApplicationDescription("Finds the fastest correct version of a kernel, and shows the search as it goes.");
    parser.addPositionalArgument("FILE",
                                 "A study or another tuner's log to open; or a C or C++ source, a kernel file, an ONNX "
                                 "model or an operator to tune.",
                                 "[FILE]");
    const QCommandLineOption demo("demo", "Start tuning the bundled example at once.");
    const QCommandLineOption study("study", "With --demo: the study to keep the run in.", "F");
    const QCommandLineOption help({"h", "help"}, "Show this text.");
    parser.addOptions({demo, study, help});
    const QCommandLineOption version = parser.addVersionOption();
    if (!parser.parse(QApplication::arguments())) {
        return refuse(parser.errorText());
    }
    if (parser.isSet(help)) {
        parser.showHelp();
    }
    if (parser.isSet(version)) {
        // On Windows, the parser would show a box and wait for a click, which a script cannot give.
        std::puts("Tunewright " TUNEWRIGHT_VERSION);
        return 0;
    }
    const QStringList files =
        parser.positionalArguments() + (parser.isSet(demo) ? QStringList() : parser.values(study));
    if (files.size() > (parser.isSet(demo) ? 0 : 1)) {
        return refuse("Give one file, or --demo.");
    }

    tw::ui::restoreAppearance();
    // Waits only once the window is gone, since that ends its evaluations, reruns and tests of devices.
    const QScopeGuard awaitWork([] { QThreadPool::globalInstance()->waitForDone(); });
    tw::ui::MainWindow window;
    FileOpener opener(window);
    if (parser.isSet(demo)) {
        window.startDemo(parser.value(study));
    } else if (!files.isEmpty()) {
        window.openFile(files.front());
    }
    window.show();
    return QApplication::exec();
}

} // namespace

int main(int argc, char** argv) {
    tw::endProgram(runProgram(argc, argv));
}
