// The window's room, its messages, its keys, the preferences and the manual.
#include "engine/study/study_writer.h"
#include "engine/toolchains/tool_settings.h"
#include "engine/tuning/options/settings_file.h"
#include "engine/tuning/options/stored_tools.h"
#include "tests/compiler/graph/text_model.h"
#include "tests/ui/window_driver.h"
#include "ui/help/manual_text.h"
#include "ui/help/manual_view.h"
#include "ui/session/editor.h"
#include "ui/session/examples.h"
#include "ui/session/places.h"

#include <QDialog>
#include <QDirIterator>
#include <QHeaderView>
#include <QLineEdit>
#include <QMenuBar>
#include <QScreen>
#include <QScrollBar>
#include <QShortcut>
#include <QSystemTrayIcon>

#include <algorithm>

using namespace tw;
using namespace tw::ui;

namespace {

/// What a screen of 1280x720 leaves between a title bar and a task bar.
constexpr QSize smallWindow(1280, 632);

QByteArray bytesOf(const QString& path) {
    QFile file(path);
    return file.open(QFile::ReadOnly) ? file.readAll() : QByteArray();
}

QString settingsPath() {
    return qtPath(defaultSettingsFile());
}

/// Each key that has several meanings, with them.
class KeyMeanings {
public:
    void add(const QKeySequence& keys, const QString& meaning) {
        if (!keys.isEmpty()) {
            meanings_[keys.toString()] << meaning;
        }
    }

    void addMnemonic(const QString& text) { add(QKeySequence::mnemonic(text), text); }

    QString clashes() const {
        QString found;
        for (auto key = meanings_.begin(); key != meanings_.end(); ++key) {
            found += key->size() > 1 ? key.key() + ": " + key->join(" and ") + ". " : QString();
        }
        return found;
    }

private:
    QMap<QString, QStringList> meanings_;
};

/// Of the keys that work anywhere in this window as it is now, and of those within each of its menus.
QString clashingKeysIn(const QWidget* top) {
    KeyMeanings keys;
    QString clashes;
    for (const QAction* action : top->findChildren<QAction*>()) {
        for (const QKeySequence& sequence : action->shortcuts()) {
            keys.add(action->shortcutContext() == Qt::WindowShortcut ? sequence : QKeySequence(), action->text());
        }
    }
    for (const QShortcut* shortcut : top->findChildren<QShortcut*>()) {
        keys.add(shortcut->context() == Qt::WindowShortcut ? shortcut->key() : QKeySequence(), "a QShortcut");
    }
    for (const QWidget* widget : top->findChildren<QWidget*>()) {
        const auto* label = qobject_cast<const QLabel*>(widget);
        if (widget->inherits("QMenu") || widget->inherits("QMenuBar")) {
            KeyMeanings inMenu;
            for (const QAction* action : widget->actions()) {
                (widget->inherits("QMenu") ? inMenu : keys).addMnemonic(action->text());
            }
            clashes += inMenu.clashes();
        } else if (widget->isVisible() && (widget->inherits("QAbstractButton") || (label && label->buddy()))) {
            keys.addMnemonic(widget->property("text").toString());
        }
    }
    return clashes + keys.clashes();
}

/// The controls that keep Tab to themselves.
QString tabTrapsIn(QWidget* top) {
    QString traps;
    const QList<QWidget*> stops = tabStopsIn(top);
    for (QWidget* stop : stops) {
        stop->setFocus();
        // A page of the manual passes through its links first.
        for (int left = stop->inherits("QTextBrowser") ? 200 : 1; left > 0 && top->focusWidget() == stop; --left) {
            QTest::keyClick(stop, Qt::Key_Tab);
        }
        if (top->focusWidget() == stop && stops.size() > 1) {
            traps += stop->metaObject()->className() + (' ' + stop->objectName()) + ". ";
        }
    }
    return traps;
}

QMap<QWidget*, QPoint> placesOfControls(QWidget* top) {
    QTest::qWait(50);
    QMap<QWidget*, QPoint> places;
    for (QWidget* control : tabStopsIn(top)) {
        if (dynamic_cast<MessageBar*>(control->parentWidget()) == nullptr) {
            places[control] = control->mapToGlobal(QPoint());
        }
    }
    return places;
}

} // namespace

class ComfortTest : public WindowDriver {
    Q_OBJECT

    /// Twenty trials of each task, of which the last takes half the baseline's time.
    QString writeStudy(const QString& name, int taskCount) const {
        QString path = folder_.filePath(name);
        TaskList list;
        list.tasks.reserve(taskCount);
        for (int size = 1; size <= taskCount; ++size) {
            list.tasks.push_back(taskFor(parseOperator(concat("dense:m=", size, ",n=8,k=8"))));
        }
        StudyWriter writer(enginePath(path));
        Run run{.workload = writer.addWorkload({.kind = "operator", .source = list.tasks[0].spec, .tasks = list}),
                .conditions = {.timing = "warm"}};
        writer.addRun(run);
        for (const Task& task : list.tasks) {
            for (std::int64_t index = 0; index < 20; ++index) {
                writer.addTrial({Trial{.run = run.id,
                                       .task = task.id,
                                       .baseline = index == 0,
                                       .config = {{"unroll", index}},
                                       .seconds = index < 19 ? 2e-4 : 1e-4}});
            }
        }
        return path;
    }

    void open(const QString& path) const {
        window_->openFile(path);
        AWAIT(window_->controller()->file() == enginePath(path) && rowsOf("trials") >= 20 && shown("inspectorTabs"));
        QTest::qWait(50);
    }

    QWidget* dialog() const {
        const QList<QDialog*> dialogs = window_->findChildren<QDialog*>();
        const auto visible = std::ranges::find_if(dialogs, &QDialog::isVisible);
        return visible == dialogs.end() ? nullptr : *visible;
    }

    static QWidget* manual() {
        const QWidgetList tops = QApplication::topLevelWidgets();
        const auto found = std::ranges::find(tops, QString("manual"), &QWidget::objectName);
        return found == tops.end() ? nullptr : *found;
    }

    bool hasFocus(const QString& name) const {
        return shown(name) && shown(name)->isAncestorOf(window_->focusWidget());
    }

    int columnsOfCode() const {
        const auto* code = shown<QPlainTextEdit>("irCode");
        return code == nullptr ? 0 : (code->viewport()->width() - 8) / code->fontMetrics().horizontalAdvance('x');
    }

    void dragInspectorBy(int pixels) const {
        QWidget* page = window_->page();
        const QPoint edge(shown("inspectorDock")->x() - 1, 100);
        QTest::mousePress(page, Qt::LeftButton, {}, edge);
        QTest::mouseMove(page, edge - QPoint(pixels, 0));
        QTest::qWait(50);
        QTest::mouseRelease(page, Qt::LeftButton, {}, edge - QPoint(pixels, 0));
    }

    /// Only a real tuner's trials have code to show.
    void tuneBriefly(const QString& name) const {
        window_->controller()->start({.study = enginePath(folder_.filePath(name)),
                                      .workload = WorkloadRequest{"dense:m=8,n=16,k=16"},
                                      .budget = {.trials = 2}});
    }

private slots:
    void spaceGoesToWhatIsInUse() {
        window_->resize(smallWindow);
        open(writeStudy("one.tw", 1));
        QVERIFY(!shown("tasks"));
        const auto* table = shown<QTableView>("trials");
        QVERIFY(table->viewport()->height() >= 10 * table->verticalHeader()->defaultSectionSize());
        QCOMPARE(window_->size(), smallWindow);
        QVERIFY(window_->rect().contains(
            shown("statusBar")->mapTo(window_.get(), shown("statusBar")->rect().bottomRight())));

        open(writeStudy("few.tw", 3));
        const int compact = shown("tasks")->width();
        QVERIFY(compact < smallWindow.width() / 5);
        window_->resize(1920, 1000);
        open(writeStudy("many.tw", 8));
        QVERIFY(shown("tasks")->width() > 1.5 * compact);
    }

    void codeGetsEightyColumnsWhileItIsRead() {
        window_->resize(smallWindow);
        tuneBriefly("code.tw");
        AWAIT(state() == State::Finished && shown("inspectorTabs"));
        const int usual = shown("inspectorDock")->width();
        clickTab("inspectorTabs", "IR");
        AWAIT(columnsOfCode() >= 80);
        QCOMPARE(window_->size(), smallWindow);
        clickTab("inspectorTabs", "Trial");
        AWAIT(shown("inspectorDock")->width() == usual);
    }

    void whatIsArrangedByHandStays() {
        const QString one = writeStudy("by hand.tw", 1);
        open(one);
        const int usual = shown("inspectorDock")->width();
        dragInspectorBy(60);
        press(Qt::CTRL | Qt::SHIFT | Qt::Key_L);
        QVERIFY(hasFocus("tasks"));
        QVERIFY(window_->close());

        openWindow();
        open(one);
        QVERIFY(shown("tasks"));
        QCOMPARE(shown("inspectorDock")->width(), usual + 60);
        choose("resetLayout");
        AWAIT(!shown("tasks") && shown("inspectorDock")->width() == usual);
    }

    void aWindowFromALargerScreenFits() {
        QCOMPARE(fittedInto({0, 0, 1280, 672}, {900, 500, 2400, 1300}), QRect({0, 40}, smallWindow));
        QCOMPARE(fittedInto({-1920, 0, 1920, 1040}, {-1800, 90, 1300, 800}), QRect(-1800, 90, 1300, 800));
        window_->setGeometry(300, 300, 5000, 4000);
        QVERIFY(window_->close());
        const MainWindow again;
        QVERIFY(again.screen()->availableGeometry().contains(again.geometry()));
    }

    void messagesMoveNothingAndCanBeRead() {
        open(writeStudy("messages.tw", 3));
        const auto before = placesOfControls(window_.get());
        window_->messages()->showNotice("Short.");
        QCOMPARE(placesOfControls(window_.get()), before);
        QVERIFY(!shown("wholeMessage"));
        for (int count = 1; count <= 9; ++count) {
            window_->messages()->append(QString("<b>Warning %1</b> ").arg(count) + QString(300, 'w'), true);
        }
        window_->banners()->addWidget(makeLabel("A banner"));
        QCOMPARE(placesOfControls(window_.get()), before);
        click("wholeMessage");
        QVERIFY(textOf("wholeMessageText").startsWith("<b>Warning 9") && textOf("wholeMessageText").endsWith("Short."));
        QTest::keyClick(shown("wholeMessageText"), Qt::Key_Escape);
        QVERIFY(!shown("wholeMessageText"));

        for (const auto& [command, bar] : {std::pair("export", "exportMessage"), std::pair("newRun", "runProblem")}) {
            choose(command);
            AWAIT(dialog());
            QThreadPool::globalInstance()->waitForDone();
            const auto inDialog = placesOfControls(dialog());
            static_cast<MessageBar*>(dialog()->findChild<QWidget*>(bar))
                ->showProblem(QString("A long story. ").repeated(90));
            QCOMPARE(placesOfControls(dialog()), inDialog);
            QVERIFY(shown(bar)->findChild<QWidget*>("wholeMessage")->isVisible());
            click("cancel");
        }
    }

    void theRunBarsButtonsStayPut() {
        window_->controller()->start({.study = enginePath(folder_.filePath("bar.tw")),
                                      .workload = WorkloadRequest{"dense:m=64,n=64,k=64"},
                                      .budget = {.seconds = 1800}});
        AWAIT(rowsOf("trials") > 0 && canClick("export"));
        auto running = placesOfControls(shown("runBar"));
        running.remove(shown("stop"));
        click("stop");
        AWAIT(state() == State::Stopped);
        QCOMPARE(placesOfControls(shown("runBar")), running);
    }

    void fixedSetsOfValuesAreLists() {
        test::writeBytes(defaultSettingsFile(), "target = 'avx2-linux'\n[[build_function]]\nname = 'mine'\n"
                                                "output = 'shared'\ncommand = ['cc', '{output}']\n");
        const auto tidy = qScopeGuard([] { QFile::remove(settingsPath()); });
        window_->openFile("dense:m=8,n=8,k=8");
        AWAIT(canClick("start"));
        clickTab("options", "More");
        QCOMPARE(shown<QComboBox>("target")->currentText(), "avx2-linux");
        AWAIT(shown<QComboBox>("build")->findText("mine") > 0);
        QTest::keyClick(shown("build"), Qt::Key_End);
        QTest::keyClick(shown("cache"), Qt::Key_Down);
        VERIFY_CONTAINS(textOf("commandLine"), "--build mine --cache warm");
        for (const Option& option : optionTable()) {
            for (const std::string& choice : option.choices) {
                QVERIFY(dialog()->findChild<QComboBox*>(qtText(option.name))->findData(qtText(choice)) >= 0);
            }
        }
    }

    void theCompilerIsStoredAndTheRestIsKept() {
        const std::filesystem::path file = enginePath(folder_.filePath("new folder/é.toml"));
        const std::vector<std::string> odd{"a \"b\" é", "C:\\c"};
        storeCompiler(file, odd);
        QCOMPARE(readToolSettings(file).compiler, odd);

        const QByteArray start = "\xef\xbb\xbf# é\r\nthreads = 2\r\n[toolchain] # tools\r\n";
        const QByteArray end = "android_api = 30\r\n[worker]\r\n";
        test::writeBytes(file, (start + "compiler = ['ccache',\r\n 'gcc'] # quick\r\n" + end).toStdString());
        storeCompiler(file, {"clang"});
        QCOMPARE(bytesOf(qtPath(file)), start + "compiler = \"clang\" # quick\r\n" + end);
        storeCompiler(file, {});
        QCOMPARE(bytesOf(qtPath(file)), start + end);

        test::writeBytes(file, "[toolchain");
        QVERIFY_THROWS_EXCEPTION(InputError, storeCompiler(file, {"gcc"}));
        QCOMPARE(bytesOf(qtPath(file)), "[toolchain");
    }

    void preferencesAreCheckedAndUsed() {
        test::writeBytes(defaultSettingsFile(), "# Mine\nseed = 7\n");
        const auto tidy = qScopeGuard([] { QFile::remove(settingsPath()); });
        press(Qt::CTRL | Qt::Key_Comma);
        AWAIT(shown("preferredCompiler") && shown<QComboBox>("preferredCompiler")->currentText() == "Automatic");
        QTest::keyClick(shown("preferredCompiler"), Qt::Key_Down);
        const QStringList compiler = shown<QComboBox>("preferredCompiler")->currentData().toStringList();
        enter("editorCommand", "no-such-editor {file}");
        click("savePreferences");
        AWAIT(textOf("preferencesMessage").contains("no-such-editor"));
        const QString editor = '"' + QCoreApplication::applicationFilePath() + "\" {file}:{line}";
        enter("editorCommand", editor);
        enter("studyFolder", settingsPath() + "/within a file");
        click("savePreferences");
        AWAIT(textOf("preferencesMessage").contains("Nothing can be written"));
        enter("studyFolder", "");
        const bool asksForBlas = hostOs() != Os::MacOs;
        if (asksForBlas) {
            enter("blasLibrary", "lib/openblas.dll");
            click("savePreferences");
            AWAIT(textOf("preferencesMessage").contains("without a folder"));
            enter("blasLibrary", " libopenblas.dll");
        }
        QCOMPARE(bytesOf(settingsPath()), "# Mine\nseed = 7\n");

        const QString studies = QDir::toNativeSeparators(folder_.filePath("my études"));
        enter("studyFolder", studies);
        enter("exportFolder", studies + "2");
        click("savePreferences");
        AWAIT(!shown("preferencesDialog"));
        QVERIFY(bytesOf(settingsPath()).startsWith("# Mine\nseed = 7\n"));
        QCOMPARE(qtText(join(readToolSettings(defaultSettingsFile()).compiler, " ")), compiler.join(' '));
        QCOMPARE(readToolSettings(defaultSettingsFile()).blasLibrary, asksForBlas ? "libopenblas.dll" : "");
        QCOMPARE(QSettings().value(editorKey).toString(), editor);
        QVERIFY(newStudyPath("x.toml").startsWith(studies));
        rememberExport(folder_.filePath("elsewhere.csv"));
        QCOMPARE(exportFolder(), studies + "2");

        choose("preferences");
        AWAIT(shown("preferredCompiler") && shown<QComboBox>("preferredCompiler")->itemText(0) == "Automatic");
        QCOMPARE(shown<QComboBox>("preferredCompiler")->currentData().toStringList(), compiler);
        AWAIT(shown<QLineEdit>("blasLibrary")->text().isEmpty() != asksForBlas);
    }

    void everyLinkOfTheManualLeadsSomewhere() {
        static const QRegularExpression link(R"(\]\(([^):]+)\))");
        ManualView view;
        QVERIFY(view.showPlace("README.md") && !view.showPlace("README.md#no-such-heading"));
        QMap<QString, QString> linkedFrom;
        for (QDirIterator pages(manualRoot, {"*.md"}, QDir::Files, QDirIterator::Subdirectories); pages.hasNext();) {
            const QString page = QDir(manualRoot).relativeFilePath(pages.next());
            QVERIFY(view.showPlace(page));
            for (const QRegularExpressionMatch& match : link.globalMatch(manualPage(page))) {
                linkedFrom[view.placeOf(match.captured(1))] = page;
            }
        }
        QVERIFY(linkedFrom.size() > 30);
        for (auto place = linkedFrom.begin(); place != linkedFrom.end(); ++place) {
            QVERIFY2(place.key().endsWith(".png") ? !QImage(manualRoot + place.key()).isNull()
                                                  : view.showPlace(place.key()),
                     qPrintable(place.value() + " links to " + place.key()));
        }
    }

    void theManualOpensAtWhatIsInHand() {
        open(writeStudy("manual.tw", 1));
        press(Qt::ALT | Qt::Key_3);
        press(Qt::Key_F1);
        AWAIT(manual());
        const auto* view = static_cast<ManualView*>(manual()->findChild<QTextBrowser*>());
        QCOMPARE(view->page(), "guides/failures.md");
        choose("preferences");
        QTest::keyClick(shown("editorCommand"), Qt::Key_F1);
        QCOMPARE(view->page(), "reference/settings.md");
        QVERIFY(view->verticalScrollBar()->value() > 0);

        auto* search = manual()->findChild<QWidget*>("manualSearch");
        QTest::keyClicks(search, "slurm");
        QTest::keyClick(search, Qt::Key_Return);
        QCOMPARE(view->page(), "guides/devices.md");
        QVERIFY(!view->extraSelections().isEmpty());
        QTest::keyClick(manual()->findChild<QWidget*>("manualBack"), Qt::Key_Return);
        QCOMPARE(view->page(), "reference/settings.md");
        QCOMPARE(tabTrapsIn(manual()), "");
    }

    void recentStudiesSayHowTheyStand() {
        test::writeBytes(enginePath(folder_.filePath("damaged.tw")), "SQLite format 3, or so it says");
        const QString good = writeStudy("recent.tw", 1);
        for (const QString& path : {good, folder_.filePath("damaged.tw"), folder_.filePath("gone.tw")}) {
            rememberStudy(path);
        }
        openWindow();
        const auto column = [this](const char* name) {
            QStringList texts;
            for (const QLabel* label : window_->findChildren<QLabel*>(name)) {
                texts << (label->isVisible() ? QStringList(label->text()) : QStringList());
            }
            return texts;
        };
        AWAIT(column("recentState") == QStringList({"Not found", "Unreadable", "Interrupted"}));
        VERIFY_CONTAINS(column("recentResult")[1], "damaged.tw");
        const QString result = column("recentResult")[2];
        VERIFY_CONTAINS(result, "over the baseline");
        QVERIFY(!QFile::exists(folder_.filePath("gone.tw")));

        shown("recentStudy")->setFocus();
        press(Qt::Key_Delete);
        press(Qt::Key_Delete);
        QCOMPARE(recentStudies(), QStringList(good));
        QTest::keyClick(window_->focusWidget(), Qt::Key_Return);
        AWAIT(rowsOf("trials") == 20);
        QCOMPARE(textOf("verdict"), result);
        QVERIFY(hasFocus("trials"));
    }

    void digitsCountTheVisibleTabs() {
        for (const int tasks : {1, 3}) {
            open(writeStudy(QString("digits %1.tw").arg(tasks), tasks));
            for (const auto& [name, modifier] : {std::pair("views", Qt::CTRL), std::pair("tables", Qt::ALT)}) {
                const auto* tabs = shown<QTabWidget>(name);
                int key = Qt::Key_1;
                for (int tab = 0; tab < tabs->count(); ++tab) {
                    if (tabs->isTabVisible(tab)) {
                        press(modifier | static_cast<Qt::Key>(key++));
                        QCOMPARE(tabs->currentIndex(), tab);
                        QVERIFY2(hasFocus(name) && window_->focusWidget()->isVisible(), qPrintable(tabs->tabText(tab)));
                        QCOMPARE(tabTrapsIn(window_.get()) + clashingKeysIn(window_.get()), "");
                    }
                }
                press(modifier | Qt::Key_1);
            }
        }
    }

    void f6GoesRoundThePanes() {
        open(writeStudy("panes.tw", 3));
        window_->messages()->showNotice("News");
        for (const char* pane : {"inspector", "statusBar", "runBar", "tasks", "views", "trials"}) {
            press(Qt::Key_F6);
            QVERIFY2(hasFocus(pane), pane);
        }
        press(Qt::SHIFT | Qt::Key_F6);
        QVERIFY(hasFocus("views"));
    }

    void noTwoCommandsShareAKey() {
        QMap<QKeySequence, QString> owners;
        for (const QAction* action : window_->findChildren<QAction*>()) {
            if (!action->shortcut().isEmpty() && action->shortcutContext() == Qt::WindowShortcut) {
                QVERIFY2(!owners.contains(action->shortcut()), qPrintable(action->text()));
                owners[action->shortcut()] = action->text();
            }
        }
        QVERIFY(owners.size() > 20);
    }

    void everyDialogWorksByKeyboard() {
        QCOMPARE(tabTrapsIn(window_.get()) + clashingKeysIn(window_.get()), "");
        open(writeStudy("dialogs.tw", 1));
        clickRow("trials", 0);
        int dialogs = 0;
        for (const QMenu* menu : window_->menuBar()->findChildren<QMenu*>()) {
            for (QAction* action : menu->actions()) {
                if (action->isEnabled() && action->text().endsWith("…")) {
                    action->trigger();
                    QThreadPool::globalInstance()->waitForDone();
                    QTest::qWait(50);
                }
                if (QWidget* top = dialog()) {
                    const QString faults = top->inherits("QFileDialog")
                                               ? QString()
                                               : tabTrapsIn(top) + clashingKeysIn(top) + unnamedControls().join(". ");
                    QVERIFY2(faults.isEmpty(), qPrintable(action->text() + ' ' + faults));
                    QTest::keyClick(top, Qt::Key_Escape);
                    QVERIFY2(!dialog(), qPrintable(action->text()));
                    ++dialogs;
                }
            }
        }
        QVERIFY(dialogs >= 8);
    }

    void aFinishedRunTellsAUserWhoIsElsewhere() {
        const auto* tray = window_->findChild<QSystemTrayIcon*>();
        press(Qt::Key_F6);
        tuneBriefly("watched.tw");
        AWAIT(state() == State::Finished);
        QVERIFY(!tray->isVisible());

        QWidget other;
        other.show();
        other.activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(&other));
        tuneBriefly("unwatched.tw");
        AWAIT(tray->isVisible());
        VERIFY_CONTAINS(tray->toolTip(), "Finished tuning dense:m=8,n=16,k=16\n" + textOf("verdict"));
        press(Qt::Key_F6);
        QVERIFY(!tray->isVisible());
    }

    void theDemoNeedsNoCompiler() {
        test::writeBytes(defaultSettingsFile(), "[toolchain]\ncompiler = 'no-such-compiler'\n");
        const auto tidy = qScopeGuard([] { QFile::remove(settingsPath()); });
        window_->startDemo(folder_.filePath("bare demo.tw"));
        AWAIT(data().total().seconds);
        QCOMPARE(data().workload().kind, "operator");
    }

    void theFirstExampleIsRightAtAnySize() {
        QVERIFY(QFile::copy(examplePath("gemm/gemm.c"), folder_.filePath("gemm.c")));
        const std::filesystem::path file = enginePath(folder_.filePath("gemm.toml"));
        test::writeBytes(
            file, bytesOf(examplePath(examples().front().file)).replace("value = 384", "value = 71").toStdString());
        window_->controller()->start({.study = enginePath(folder_.filePath("gemm.tw")),
                                      .workload = WorkloadRequest{pathText(file)},
                                      .budget = {.trials = 5}});
        AWAIT(state() == State::Finished);
        QCOMPARE(data().tasks().front().task.flop, 2 * 71 * 71 * 71);
        QCOMPARE(rowsOf("trials"), 5);
        QCOMPARE(data().total().failures, 0);
    }
};

QTEST_MAIN(ComfortTest)
#include "test_comfort.moc"
