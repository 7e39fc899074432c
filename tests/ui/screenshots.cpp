// Takes a picture of every view, light and dark, from real runs. docs/images/make-screenshots.sh runs it.
// Usage: tunewright-screenshots FOLDER [SECONDS [LOG]]     Studies are made under the home folder.
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/main_window.h"
#include "ui/session/examples.h"
#include "ui/session/places.h"
#include "ui/session/study_controller.h"

#include <QAction>
#include <QApplication>
#include <QDialog>
#include <QDir>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QTabWidget>
#include <QTableView>
#include <QTest>
#include <QThreadPool>

#include <algorithm>

using namespace tw;
using namespace tw::ui;

namespace {

void await(const std::function<bool()>& condition) {
    if (!QTest::qWaitFor(condition, 600'000)) {
        qFatal("The window did not reach the state to be photographed.");
    }
}

/// Shortens this machine's folders as a shell would, so that no picture shows them.
void hideFolders(const QWidget* top) {
    const auto shortened = [](QString text) {
        return text.replace(QCoreApplication::applicationDirPath(), "~/tunewright")
            .replace(QDir::homePath(), "~")
            .remove("/usr/bin/");
    };
    for (QWidget* widget : top->findChildren<QWidget*>()) {
        const char* property = qobject_cast<QPlainTextEdit*>(widget) != nullptr ? "plainText" : "text";
        if (const QString text = widget->property(property).toString(); shortened(text) != text) {
            const QSignalBlocker quiet(widget);
            widget->setProperty(property, shortened(text));
        }
    }
}

class Photographer {
public:
    Photographer(const QString& folder, double seconds) : folder_(folder), seconds_(seconds) {
        window_.resize(1280, 720);
        window_.show();
    }

    void model() {
        window_.openFile(examplePath());
        await([this] { return dialog() != nullptr && dialog()->findChild<QPushButton*>("start")->isEnabled(); });
        shoot("new-run", dialog());
        dialog()->findChild<QTabWidget*>("options")->setCurrentIndex(1);
        shootDialog("new-run-options");

        tune(examples().at(1), "resnet_mini.tw", {.seconds = 3 * seconds_});
        await([this] { return data().total().seconds && controller()->status().elapsedSeconds > seconds_; });
        controller()->selection()->selectTask(1);
        window_.messages()->hide();
        shoot("model");
        window_.page()->showPanel("estimate");
        window_.page()->showPanel("workers");
        shoot("total-time");
        for (const char* command : {"tryConfig", "pinKnobs", "addBudget"}) {
            window_.command(command)->trigger();
            shootDialog(command);
        }
        controller()->finishEarly();
        awaitEnd();
        window_.page()->showPanel("trials");
        controller()->selection()->compareWith(data().tasks()[1].trials.front());
        window_.page()->showPanel("evaluation")->findChild<QPushButton*>("evaluate")->click();
        await([this] { return window_.findChild<QTableView*>("layerTable")->model()->rowCount() > 0; });
        shootTabs("model", "views");
        for (QPushButton* view :
             window_.page()->showPanel("analysis")->findChildren<QPushButton*>(QRegularExpression("^show"))) {
            view->click();
            shoot("analysis-" + view->text().toLower());
        }
        shootTabs("model", "inspectorDock");
        for (const char* command : {"export", "devices"}) {
            if (QAction* action = window_.command(command)) {
                action->trigger();
                shootDialog(command);
            }
        }
    }

    void ownKernels() {
        window_.page()->showPanel("history");
        tune(examples().front(), "gemm.tw", examples().front().budget);
        awaitEnd();
        window_.messages()->hide();
        shoot("window");
        shootTabs("kernel", "inspectorDock");
        tune(examples().back(), "pitfalls.tw", examples().back().budget);
        awaitEnd();
        const auto crash = std::ranges::find(data().trials(), Status::Crash, &TrialEntry::status);
        if (crash != data().trials().end()) {
            controller()->selection()->revealTrial(data().indexOfTrial(crash->id));
        }
        window_.messages()->hide();
        shootTabs("pitfalls", "tables");
    }

    void importedLog(const QString& log) {
        window_.page()->showPanel("trials");
        window_.openFile(log);
        await([this] { return data().conditions().imported() && !controller()->status().busy(); });
        shoot("imported");
    }

    void startPage() {
        window_.command("closeStudy")->trigger();
        shoot("start");
        window_.findChild<QAction*>("preferences")->trigger();
        shootDialog("preferences");
        window_.command("manual")->trigger();
        for (QWidget* top : QApplication::topLevelWidgets()) {
            if (top->objectName() == "manual") {
                shoot("manual", top);
                return; // The others may have been deleted meanwhile.
            }
        }
    }

private:
    StudyController* controller() const { return window_.controller(); }
    const StudyData& data() const { return *controller()->data(); }

    QDialog* dialog() const {
        const QList<QDialog*> dialogs = window_.findChildren<QDialog*>();
        const auto shown = std::ranges::find_if(dialogs, &QDialog::isVisible);
        return shown == dialogs.end() ? nullptr : *shown;
    }

    void tune(const Example& example, const QString& study, const Budget& budget) {
        QDir::home().mkpath("studies");
        TuningRequest request = requestFor(example, QDir::home().filePath("studies/" + study));
        request.budget = budget;
        controller()->start(request);
    }

    void awaitEnd() {
        await([this] { return !controller()->status().ours(); });
    }

    void shoot(const QString& name, QWidget* top = nullptr) {
        top = top != nullptr ? top : &window_;
        QTest::qWait(1200);
        for (const Appearance appearance : {Appearance::Dark, Appearance::Light}) {
            applyAppearance(appearance);
            QTest::qWait(300);
            hideFolders(top);
            top->grab().save(folder_.filePath(name + (appearance == Appearance::Dark ? "-dark.png" : ".png")));
        }
    }

    void shootDialog(const QString& name) {
        await([this] { return dialog() != nullptr; });
        shoot(name, dialog());
        dialog()->reject();
    }

    /// Each tab within the named widget, and each tab within those.
    void shootTabs(const QString& prefix, const char* object) {
        shootTabsIn(prefix, window_.findChild<QWidget*>(object), {});
    }

    void shootTabsIn(const QString& name, const QWidget* area, QList<QTabBar*> done) {
        QList<QTabBar*> bars = area->findChildren<QTabBar*>();
        bars.removeIf([&done](QTabBar* bar) { return !bar->isVisible() || done.contains(bar); });
        if (bars.isEmpty()) {
            shoot(name);
            return;
        }
        QTabBar* bar = bars.front();
        done << bar;
        for (int tab = 0; tab < bar->count(); ++tab) {
            if (bar->isTabVisible(tab) && bar->isTabEnabled(tab)) {
                bar->setCurrentIndex(tab);
                QTest::qWait(100);
                shootTabsIn(name + '-' + bar->tabText(tab).toLower().remove(QRegularExpression("[^a-z]")), area, done);
            }
        }
        bar->setCurrentIndex(0);
    }

    MainWindow window_;
    QDir folder_;
    double seconds_;
};

} // namespace

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    QApplication::setOrganizationName("Tunewright");
    QApplication::setApplicationName("Tunewright");
    QLocale::setDefault(QLocale::English);
    applyAppearance(Appearance::Light);
    const QStringList arguments = QApplication::arguments();
    Photographer photographer(arguments.value(1, "."), arguments.value(2, "25").toDouble());
    photographer.model();
    photographer.ownKernels();
    if (arguments.size() > 3) {
        photographer.importedLog(arguments[3]);
    }
    photographer.startPage();
    QThreadPool::globalInstance()->waitForDone();
}
