#include "ui/common/widgets.h"
#include "ui/features.h"
#include "ui/help/manual_text.h"
#include "ui/help/manual_view.h"
#include "ui/workbench.h"

#include <QApplication>
#include <QDesktopServices>
#include <QKeyEvent>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QScreen>
#include <QScrollBar>
#include <QShortcut>

#include <memory>
#include <utility>

namespace tw::ui {
namespace {

/// The place for the nearest of the widget's ancestors that has one.
QString manualPlaceFor(const QWidget* widget) {
    static const QMap<QString, QString> places{{"startPage", "first-steps.md"},
                                               {"studyPage", "guides/window.md"},
                                               {"runBar", "guides/steering.md"},
                                               {"historyTab", "guides/window.md#read-the-plot"},
                                               {"trialsTab", "guides/window.md#filter-the-trials"},
                                               {"analysisTab", "guides/analysis.md"},
                                               {"runsTab", "guides/analysis.md"},
                                               {"evaluationTab", "guides/models.md"},
                                               {"failuresTab", "guides/failures.md"},
                                               {"inspectorDock", "guides/failures.md"},
                                               {"importBar", "guides/other-tuners.md"},
                                               {"devicesTab", "guides/devices.md"},
                                               {"devicesDialog", "guides/devices.md"},
                                               {"newRunDialog", "guides/window.md#start-a-run"},
                                               {"options", "reference/command-line.md#options-of-tune-and-resume"},
                                               {"kernelForm", "reference/kernel-file.md"},
                                               {"knobDialog", "guides/steering.md"},
                                               {"budgetDialog", "guides/steering.md"},
                                               {"exportDialog", "reference/exports.md"},
                                               {"preferencesDialog", "reference/settings.md#the-compiler"}};
    while (widget != nullptr && !places.contains(widget->objectName())) {
        widget = widget->parentWidget();
    }
    return widget != nullptr ? places[widget->objectName()] : "README.md";
}

class ManualWindow : public QWidget {
public:
    ManualWindow()
        : search_(named(new QLineEdit, "manualSearch", "Search the manual")),
          list_(named(new QListWidget, "manualContents", "Contents")),
          view_(named(new ManualView, "manualPage", "Page")), back_(makeButton("Back", "manualBack")) {
        setObjectName("manual");
        setWindowTitle("Manual");
        setAttribute(Qt::WA_QuitOnClose, false);
        search_->setPlaceholderText("Search");
        search_->setClearButtonEnabled(true);
        list_->setWordWrap(true);
        list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        QWidget* side = frameOf(vbox({hbox({back_, {search_, 1}}, 6, {8, 8, 8, 6}), {list_, 1}}, 0), "sheet");
        side->setFixedWidth(21 * fontMetrics().height());
        setLayout(hbox({side, {view_, 1}}, 1));
        resize((QSize(76, 54) * fontMetrics().height()).boundedTo(screen()->availableSize() - QSize(0, 40)));

        connect(search_, &QLineEdit::textChanged, this, &ManualWindow::fillList);
        connect(search_, &QLineEdit::returnPressed, this, [this] {
            list_->setCurrentRow(0);
            list_->setFocus();
        });
        const auto choose = [this](const QListWidgetItem* item) {
            if (item != nullptr) {
                go(item->data(Qt::UserRole).toString());
            }
        };
        connect(list_, &QListWidget::currentItemChanged, this, choose);
        connect(list_, &QListWidget::itemClicked, this, choose);
        connect(view_, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) {
            link.isRelative() ? go(view_->placeOf(link)) : void(QDesktopServices::openUrl(link));
        });
        connect(back_, &QPushButton::clicked, this, &ManualWindow::goBack);
        new QShortcut(QKeySequence::Back, this, [this] { goBack(); });
        new QShortcut(QKeySequence::Find, this, [this] {
            search_->setFocus();
            search_->selectAll();
        });
        for (const auto keys : {QKeySequence::Cancel, QKeySequence::Close}) {
            new QShortcut(keys, this, [this] { close(); });
        }
        fillList();
    }

    void present(const QString& place) {
        setWindowState(windowState() & ~Qt::WindowMinimized);
        show();
        raise();
        activateWindow();
        search_->clear();
        go(place);
        view_->setFocus();
    }

private:
    QStringList soughtWords() const { return search_->text().split(' ', Qt::SkipEmptyParts); }

    void fillList() {
        const QSignalBlocker quiet(list_);
        list_->clear();
        const QList<ManualEntry> entries = soughtWords().isEmpty() ? manualContents() : searchManual(soughtWords());
        for (const ManualEntry& entry : entries.isEmpty() ? QList{ManualEntry{"Nothing was found.", {}}} : entries) {
            auto* item = new QListWidgetItem(entry.title, list_);
            item->setData(Qt::UserRole, entry.place);
            if (entry.place.isEmpty()) {
                QFont bold = font();
                bold.setBold(true);
                item->setFont(bold);
                item->setFlags(Qt::NoItemFlags);
            }
        }
        showWhereWeAre();
    }

    void go(const QString& place) {
        const auto here = [this] { return std::pair(view_->page(), view_->verticalScrollBar()->value()); };
        const std::pair<QString, int> before = here();
        view_->showPlace(place);
        if (!before.first.isEmpty() && before != here()) {
            trail_ << before;
        }
        showWhereWeAre();
    }

    void goBack() {
        if (!trail_.isEmpty()) {
            const auto [page, scrolled] = trail_.takeLast();
            view_->showPlace(page);
            view_->verticalScrollBar()->setValue(scrolled);
            showWhereWeAre();
        }
    }

    void showWhereWeAre() {
        const QSignalBlocker quiet(list_);
        back_->setEnabled(!trail_.isEmpty());
        view_->highlight(soughtWords());
        for (int row = 0; row < list_->count() && soughtWords().isEmpty(); ++row) {
            if (!view_->page().isEmpty() && list_->item(row)->data(Qt::UserRole) == view_->page()) {
                list_->setCurrentRow(row);
            }
        }
    }

    QLineEdit* search_;
    QListWidget* list_;
    ManualView* view_;
    QPushButton* back_;
    /// The pages that were left, and how far each was scrolled.
    QList<std::pair<QString, int>> trail_;
};

/// Hears F1 in dialogs too, which the menu's keys do not reach.
class ManualOpener : public QObject {
public:
    explicit ManualOpener(QObject* parent) : QObject(parent) { qApp->installEventFilter(this); }

    void open(const QString& place) {
        // It has no parent, since a dialog would then block it.
        if (!window_) {
            window_ = std::make_unique<ManualWindow>();
        }
        window_->present(place);
    }

protected:
    bool eventFilter(QObject* watched, QEvent* event) override {
        const bool asked = event->type() == QEvent::KeyPress && watched->isWidgetType() &&
                           static_cast<QKeyEvent*>(event)->key() == Qt::Key_F1;
        if (asked && static_cast<QWidget*>(watched)->window() != window_.get()) {
            open(manualPlaceFor(static_cast<QWidget*>(watched)));
        }
        return asked;
    }

private:
    std::unique_ptr<ManualWindow> window_;
};

} // namespace

void installManual(Workbench& bench) {
    auto* opener = new ManualOpener(&bench);
    bench.addCommand({Command::Group::Help, "manual", "&Manual", {}, [opener] { opener->open("README.md"); }});
    bench.addCommand({Command::Group::Help, "helpHere", "&Help on This View", Qt::Key_F1,
                      [&bench, opener] { opener->open(manualPlaceFor(bench.focusWidget())); }});
}

} // namespace tw::ui
