#pragma once

#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/main_window.h"
#include "ui/models/table_model.h"
#include "ui/session/study_controller.h"

#include <QAbstractItemModelTester>
#include <QAccessible>
#include <QAction>
#include <QClipboard>
#include <QComboBox>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QProcess>
#include <QSettings>
#include <QStandardPaths>
#include <QTabWidget>
#include <QTemporaryDir>
#include <QTest>
#include <QThreadPool>

/// Patient enough for a machine that is busy with other work.
#define AWAIT(condition) QVERIFY(QTest::qWaitFor([&] { return static_cast<bool>(condition); }, 120'000))

namespace tw::ui {

using State = RunStatus::State;

/// Works the real window as a user does, with clicks and keys. Each test gets a new one.
class WindowDriver : public QObject {
    Q_OBJECT

protected:
    QTemporaryDir folder_{QDir::tempPath() + "/window é 窓 XXXXXX"};
    std::unique_ptr<MainWindow> window_;
    bool testsModels_ = true;

    template <typename Widget = QWidget>
    Widget* shown(const QString& name) const {
        for (Widget* widget : window_->findChildren<Widget*>(name)) {
            if (widget->isVisible()) {
                return widget;
            }
        }
        return nullptr;
    }

    bool canClick(const QString& name) const { return shown(name) != nullptr && shown(name)->isEnabled(); }

    void click(const QString& name) const {
        AWAIT(canClick(name));
        QTest::mouseClick(shown(name), Qt::LeftButton, {}, {10, shown(name)->height() / 2});
    }

    /// Pastes, since QTest types nothing but ASCII.
    void enter(const QString& name, const QString& text) const {
        AWAIT(canClick(name));
        QGuiApplication::clipboard()->setText(text);
        QTest::keyClick(shown(name), Qt::Key_A, Qt::ControlModifier);
        QTest::keyClick(shown(name), Qt::Key_V, Qt::ControlModifier);
    }

    void chooseBudget(const QString& amount, const QString& unit) const {
        enter("amount", amount);
        while (shown<QComboBox>("unit")->currentText() != unit) {
            const bool atEnd = shown<QComboBox>("unit")->currentIndex() + 1 == shown<QComboBox>("unit")->count();
            QTest::keyClick(shown("unit"), atEnd ? Qt::Key_Home : Qt::Key_Down);
        }
    }

    void clickRow(const QString& name, int row) const {
        const auto* table = shown<QTableView>(name);
        QTest::mouseClick(table->viewport(), Qt::LeftButton, {},
                          table->visualRect(table->model()->index(row, 0)).center());
    }

    void choose(const QString& name) const {
        auto* action = window_->findChild<QAction*>(name);
        AWAIT(action->isEnabled());
        action->trigger();
    }

    QString textOf(const QString& name) const {
        if (const auto* box = shown<QPlainTextEdit>(name)) {
            return box->toPlainText();
        }
        const QWidget* widget = shown(name);
        const auto* bar = dynamic_cast<const MessageBar*>(widget);
        return bar != nullptr ? bar->text() : widget != nullptr ? widget->property("text").toString() : QString();
    }

    int rowsOf(const QString& name) const { return shown(name) ? shown<QTableView>(name)->model()->rowCount() : 0; }
    State state() const { return window_->controller()->status().state; }
    const StudyData& data() const { return *window_->controller()->data(); }
    int storedTrials() const { return static_cast<int>(Study(window_->controller()->file()).trials().size()); }

    void openWindow() {
        window_ = std::make_unique<MainWindow>();
        window_->resize(1280, 720);
        window_->show();
        QVERIFY(QTest::qWaitForWindowExposed(window_.get()));
        // Panels keep their size while the mouse is over them.
        QCursor::setPos(window_->frameGeometry().bottomRight() + QPoint(20, 20));
    }

    /// Puts the model of every view that is ever shown, whoever made it, under a tester. Those of Qt's file dialog fail
    /// it, and a list widget's resets itself when the widget is half destroyed.
    bool eventFilter(QObject* watched, QEvent* event) override {
        const auto* view = event->type() == QEvent::Show ? qobject_cast<QAbstractItemView*>(watched) : nullptr;
        const bool isOurs =
            view != nullptr && !view->window()->inherits("QFileDialog") && !view->inherits("QListWidget");
        QAbstractItemModel* model = isOurs && testsModels_ ? view->model() : nullptr;
        if (model != nullptr &&
            model->findChild<QAbstractItemModelTester*>({}, Qt::FindDirectChildrenOnly) == nullptr) {
            new QAbstractItemModelTester(model, model);
        }
        return false;
    }

    /// As a shortcut reaches the window.
    void activate() const {
        window_->activateWindow();
        // Qt calls a window active while a dialog of its own, just closed, still has the keyboard.
        QTRY_VERIFY(QApplication::activeWindow() == window_.get());
    }

    void press(QKeyCombination keys) const {
        activate();
        QTest::keyClick(window_.get(), keys.key(), keys.keyboardModifiers());
    }

    void clickTab(const QString& tabs, const QString& title) const {
        QTabBar* bar = shown<QTabWidget>(tabs)->tabBar();
        for (int tab = 0; tab < bar->count(); ++tab) {
            if (bar->tabText(tab).startsWith(title) && bar->isTabVisible(tab)) {
                QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(tab).center());
            }
        }
        QVERIFY(bar->tabText(bar->currentIndex()).startsWith(title));
    }

    static void runCli(QProcess& process, const QStringList& arguments) {
        process.start(QCoreApplication::applicationDirPath() + "/tunewright-cli", arguments);
    }

    void drop(const QString& path) const {
        QMimeData files;
        files.setUrls({QUrl::fromLocalFile(path)});
        QDragEnterEvent enter(QPoint(50, 50), Qt::CopyAction, &files, Qt::LeftButton, {});
        QCoreApplication::sendEvent(window_.get(), &enter);
        QVERIFY(enter.isAccepted());
        QDropEvent drop(QPointF(50, 50), Qt::CopyAction, &files, Qt::LeftButton, {});
        QCoreApplication::sendEvent(window_.get(), &drop);
    }

    /// Saves the widget, or else the window, in dark and light, if TUNEWRIGHT_SCREENSHOTS names a folder.
    void photograph(const QString& name, QWidget* subject = nullptr) const {
        const QString folder = qEnvironmentVariable("TUNEWRIGHT_SCREENSHOTS");
        for (const Appearance look :
             folder.isEmpty() ? QList<Appearance>() : QList{Appearance::Dark, Appearance::Light}) {
            applyAppearance(look);
            QTest::qWait(200);
            (subject != nullptr ? subject : window_.get())
                ->grab()
                .save(folder + '/' + name + (look == Appearance::Dark ? "-dark.png" : ".png"));
        }
    }

    QStringList unnamedControls() const {
        QStringList unnamed;
        for (QWidget* widget : window_->findChildren<QWidget*>()) {
            if (widget->isVisible() && (widget->focusPolicy() & Qt::TabFocus) != 0 && widget->focusProxy() == nullptr &&
                QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name).isEmpty()) {
                unnamed << widget->metaObject()->className() + (' ' + widget->objectName());
            }
        }
        return unnamed;
    }

private slots:
    void initTestCase() {
        QLocale::setDefault(QLocale::English);
        QStandardPaths::setTestModeEnabled(true);
        // The system's own dialogs cannot be worked from here.
        QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
        QCoreApplication::setOrganizationName("Tunewright tests");
        QSettings::setDefaultFormat(QSettings::IniFormat);
        QSettings::setPath(QSettings::IniFormat, QSettings::UserScope, folder_.path());
        qputenv("TUNEWRIGHT_MACHINE_LOCK", folder_.filePath("machine.lock").toLocal8Bit());
        qputenv("TUNEWRIGHT_SETTINGS", folder_.filePath("settings.toml").toLocal8Bit());
        qApp->installEventFilter(this);
        applyAppearance(Appearance::Light);
    }

    void init() {
        testsModels_ = true;
        QSettings().clear();
        openWindow();
    }

    void cleanup() {
        window_.reset();
        QThreadPool::globalInstance()->waitForDone();
    }
};

} // namespace tw::ui
