#include "ui/panels/page_space.h"

#include "ui/common/widgets.h"
#include "ui/inspector/code_pane.h"
#include "ui/models/study_data.h"

#include <QAction>
#include <QDockWidget>
#include <QEvent>
#include <QGuiApplication>
#include <QHeaderView>
#include <QMainWindow>
#include <QPlainTextEdit>
#include <QScrollBar>
#include <QSplitter>
#include <QTabWidget>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tw::ui {
namespace {

constexpr auto tableShareKey = "tableShare";
constexpr std::size_t fewTasks = 5;

/// Eighty columns, and room for line numbers, margins and a scroll bar.
int widthForCode() {
    QPlainTextEdit sample;
    styleAsCode(&sample);
    return static_cast<int>(std::ceil(QFontMetricsF(sample.font()).horizontalAdvance('x') * 89)) + 50;
}

int heightForTenRows(const QTabWidget* tables) {
    const QWidget* panel = tables->widget(0);
    const auto* table = panel->findChild<QTableView*>();
    const int aroundTable = panel->minimumSizeHint().height() - table->minimumSizeHint().height();
    return tables->tabBar()->sizeHint().height() + aroundTable + table->horizontalHeader()->sizeHint().height() +
           10 * table->verticalHeader()->defaultSectionSize() + table->horizontalScrollBar()->sizeHint().height();
}

} // namespace

PageSpace::PageSpace(QMainWindow* page, const StudyData* data, QSplitter* centre, QTabWidget* views, QTabWidget* tables)
    : QObject(page), page_(page), data_(data), centre_(centre), views_(views), tables_(tables) {
    soon_.setSingleShot(true);
    soon_.callOnTimeout(this, &PageSpace::arrange);
    page->installEventFilter(this);
    tables->installEventFilter(this);
    connect(data, &StudyData::wasReset, this, &PageSpace::arrange);
    connect(views, &QTabWidget::currentChanged, &soon_, qOverload<>(&QTimer::start));
    connect(centre, &QSplitter::splitterMoved, this, [this] {
        const QList<int> sizes = centre_->sizes();
        byHand_[tableShareKey] = static_cast<double>(sizes[1]) / (sizes[0] + sizes[1]);
    });
}

void PageSpace::watch(QDockWidget* dock) {
    dock->installEventFilter(this);
    connect(dock->toggleViewAction(), &QAction::triggered, this, [this, dock](bool shown) {
        if (shown) {
            show(dock);
            focusInto(dock->widget());
        }
    });
}

void PageSpace::show(QDockWidget* dock) {
    byHand_[shownKey(dock)] = true;
    dock->show();
    dock->raise();
    arrange();
}

void PageSpace::suspend(bool suspended) {
    suspended_ = suspended;
    soon_.start();
}

void PageSpace::setByHand(const QVariantMap& choices) {
    byHand_ = choices;
    arrange();
}

QString PageSpace::shownKey(const QObject* dock) const {
    return dock != tasks_ ? "inspectorShown" : data_->tasks().size() > 1 ? "tasksShown" : "oneTaskShown";
}

QString PageSpace::widthKey(const QObject* dock) const {
    return dock == tasks_ ? "tasksWidth" : reading_ ? "codeWidth" : "inspectorWidth";
}

bool PageSpace::eventFilter(QObject* watched, QEvent* event) {
    const QEvent::Type type = event->type();
    if (type == QEvent::Close && (watched == tasks_ || watched == inspector_)) {
        byHand_[shownKey(watched)] = false;
        soon_.start();
    } else if (watched == page_ && type == QEvent::MouseButtonPress) {
        beforeDrag_ = {{tasks_, tasks_->width()}, {inspector_, inspector_->width()}};
    } else if (watched == page_ && type == QEvent::MouseButtonRelease) {
        const QMap<QDockWidget*, int> before = std::exchange(beforeDrag_, {});
        for (auto dock = before.begin(); dock != before.end(); ++dock) {
            if (dock.key()->width() != dock.value()) {
                byHand_[widthKey(dock.key())] = dock.key()->width();
            }
        }
    } else if (type == QEvent::Show || type == QEvent::Hide || type == QEvent::Leave ||
               (watched == page_ && type == QEvent::Resize)) {
        soon_.start();
    }
    return false;
}

bool PageSpace::showsCode() {
    bool shown = false;
    for (QFrame* frame : inspector_->findChildren<QFrame*>()) {
        if (dynamic_cast<CodePane*>(frame) != nullptr) {
            frame->installEventFilter(this);
            shown = shown || frame->isVisible();
        }
    }
    return shown;
}

void PageSpace::arrange() {
    const bool dragging = QGuiApplication::mouseButtons() != Qt::NoButton && !beforeDrag_.isEmpty();
    if (page_->isVisible() && !suspended_ && !dragging) {
        arrangeDocks();
        arrangeCentre();
    }
}

void PageSpace::arrangeDocks() {
    const int em = std::max(page_->fontMetrics().height(), 2 * page_->fontMetrics().horizontalAdvance('x'));
    const int compact = 14 * em;
    inspector_->setVisible(byHand_.value(shownKey(inspector_), true).toBool());
    // The inspector gives its room back only once the mouse has left it.
    reading_ = showsCode() || (reading_ && inspector_->isVisible() && inspector_->underMouse());

    bool listed = byHand_.value(shownKey(tasks_), data_->tasks().size() > 1).toBool();
    int left = byHand_.value(widthKey(tasks_), data_->tasks().size() > fewTasks ? 26 * em : compact).toInt();
    // Where there is room to spare, it has the width for code all along, and so never moves.
    const int code = widthForCode();
    const bool roomy = page_->width() - (listed ? left : 0) - code >= 62 * em;
    int right = byHand_.value("inspectorWidth", roomy ? code : 24 * em).toInt();
    right = inspector_->isHidden() ? 0
            : reading_             ? byHand_.value(widthKey(inspector_), std::max(right, code)).toInt()
                                   : right;

    if (!byHand_.contains(widthKey(tasks_)) && page_->width() - left - right < 40 * em) {
        left = compact;
    }
    if (reading_ && !byHand_.contains(shownKey(tasks_))) {
        listed = listed && page_->width() - left - right >= std::max(centre_->minimumSizeHint().width() + 2, 30 * em);
    }
    tasks_->setVisible(listed);
    for (const auto& [dock, width] : {std::pair(tasks_, left), std::pair(inspector_, right)}) {
        if (!dock->isHidden()) {
            page_->resizeDocks({dock}, {width}, Qt::Horizontal);
        }
    }
}

void PageSpace::arrangeCentre() {
    if (tables_->underMouse()) {
        return;
    }
    page_->layout()->activate();
    const int height = centre_->height() - centre_->handleWidth();
    int table = qRound(height * byHand_.value(tableShareKey, 0.38).toDouble());
    // The history is watched beside the table, but any other view is opened to be studied.
    if (!byHand_.contains(tableShareKey) && views_->currentIndex() == 0) {
        table = std::max(table, heightForTenRows(tables_));
    }
    centre_->setSizes({height - table, table});
}

} // namespace tw::ui
