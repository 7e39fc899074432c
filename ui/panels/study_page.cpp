#include "ui/panels/study_page.h"

#include "ui/common/widgets.h"
#include "ui/panels/page_space.h"
#include "ui/session/study_controller.h"

#include <QAction>
#include <QDockWidget>
#include <QMenu>
#include <QSettings>
#include <QSplitter>
#include <QTabWidget>

#include <algorithm>
#include <utility>

namespace tw::ui {
namespace {

constexpr auto docksKey = "layout/docks";
constexpr auto byHandKey = "layout/byHand";
/// Raised when the panels change so much that an older layout would mislead.
constexpr int layoutVersion = 3;

Qt::DockWidgetArea areaOf(const Panel& panel) {
    return panel.place == Panel::Place::LeftDock ? Qt::LeftDockWidgetArea : Qt::RightDockWidgetArea;
}

} // namespace

StudyPage::StudyPage(StudyController* controller)
    : centre_(new QSplitter(Qt::Vertical)), views_(named(new QTabWidget, "views", {})),
      tables_(named(new QTabWidget, "tables", {})), lower_(frameOf(vbox({{tables_, 1}}, 0))),
      space_(new PageSpace(this, controller->data(), centre_, views_, tables_)),
      enlarge_(new QAction("&Enlarge the View", this)) {
    setWindowFlags(Qt::Widget);
    setObjectName("studyPage");
    styleTabs(views_, "Views");
    styleTabs(tables_, "Tables");
    setRole(centre_, "sheet");
    centre_->addWidget(views_);
    centre_->addWidget(lower_);
    centre_->setChildrenCollapsible(false);
    setCentralWidget(centre_);

    enlarge_->setObjectName("enlargeView");
    enlarge_->setCheckable(true);
    enlarge_->setShortcut(Qt::CTRL | Qt::SHIFT | Qt::Key_M);
    connect(enlarge_, &QAction::toggled, this, &StudyPage::enlargeView);
    connect(views_, &QTabWidget::tabBarDoubleClicked, enlarge_, &QAction::toggle);
    connect(views_, &QTabWidget::currentChanged, this, [this] {
        // A view that is not showing has no claim to room.
        for (const Slot& slot : slots_) {
            if (slot.tabs == views_) {
                const auto policy =
                    slot.holder == views_->currentWidget() ? QSizePolicy::Preferred : QSizePolicy::Ignored;
                slot.holder->setSizePolicy(policy, policy);
            }
        }
        if (const auto slot = std::ranges::find(slots_, views_->currentWidget(), &Slot::holder); slot != slots_.end()) {
            contentOf(*slot);
        }
    });
    connect(controller, &StudyController::statusChanged, this, &StudyPage::showApplicable);
}

void StudyPage::addPanel(const Panel& panel) {
    Slot& slot = slots_.emplace_back(Slot{panel});
    if (panel.place == Panel::Place::LeftDock || panel.place == Panel::Place::RightDock) {
        auto* dock = new QDockWidget(panel.title, this);
        dock->setObjectName(QString(panel.id) + "Dock");
        dock->setFeatures(QDockWidget::DockWidgetMovable | QDockWidget::DockWidgetClosable);
        dock->setTitleBarWidget(makeLabel(panel.title, "dockTitle"));
        slot.holder = dock;
        slot.content = panel.make();
        slot.action = dock->toggleViewAction();
        dock->setWidget(slot.content);
        addDockWidget(areaOf(panel), dock);
        const bool left = panel.place == Panel::Place::LeftDock;
        slot.action->setShortcut(Qt::CTRL | Qt::SHIFT | (left ? Qt::Key_L : Qt::Key_I));
        left ? space_->watchTasks(dock) : space_->watchInspector(dock);
        return;
    }
    slot.holder = named(frameOf(vbox({})), qPrintable(QString(panel.id) + "Tab"));
    slot.action = new QAction(panel.title, this);
    connect(slot.action, &QAction::triggered, this, [this, id = QString(panel.id)] {
        if (!focusInto(showPanel(id))) {
            slotNamed(id).tabs->setFocus(Qt::ShortcutFocusReason);
        }
    });
    slot.tabs = panel.place == Panel::Place::View ? views_ : tables_;
    slot.tabs->addTab(slot.holder, panel.title);
    if (panel.place == Panel::Place::Table) {
        contentOf(slot);
    }
}

QWidget* StudyPage::contentOf(Slot& slot) {
    if (slot.content == nullptr) {
        slot.content = slot.panel.make();
        slot.holder->layout()->addWidget(slot.content);
        slot.content->show();
        // Tab would otherwise come to a late panel after all the others.
        QWidget* previous = slot.tabs->tabBar();
        for (QWidget* stop : tabStopsIn(slot.content)) {
            setTabOrder(std::exchange(previous, stop), stop);
        }
    }
    return slot.content;
}

StudyPage::Slot& StudyPage::slotNamed(const QString& id) {
    return slots_.at(std::ranges::find(slots_, id, [](const Slot& slot) { return QString(slot.panel.id); }) -
                     slots_.begin());
}

QWidget* StudyPage::showPanel(const QString& id) {
    Slot& slot = slotNamed(id);
    if (slot.tabs != views_) {
        enlarge_->setChecked(false);
    }
    if (slot.tabs != nullptr) {
        slot.tabs->setCurrentWidget(slot.holder);
    } else {
        space_->show(static_cast<QDockWidget*>(slot.holder));
    }
    return contentOf(slot);
}

void StudyPage::setPanelTitle(const QString& id, const QString& title) {
    const Slot& slot = slotNamed(id);
    if (const int tab = slot.tabs->indexOf(slot.holder); slot.tabs->tabText(tab) != title) {
        slot.tabs->setTabText(tab, title);
    }
}

void StudyPage::showApplicable() {
    for (const Slot& slot : slots_) {
        if (slot.tabs == nullptr) {
            continue;
        }
        const int tab = slot.tabs->indexOf(slot.holder);
        if (const bool applies = slot.panel.applies(); applies != slot.tabs->isTabVisible(tab)) {
            if (tab == slot.tabs->currentIndex()) {
                slot.tabs->setCurrentIndex(0);
            }
            slot.tabs->setTabVisible(tab, applies);
        }
    }
    numberTabs();
}

/// Ctrl+Alt is avoided, since it types characters on many keyboards.
void StudyPage::numberTabs() {
    int views = 0;
    int tables = 0;
    for (const Slot& slot : slots_) {
        const bool offered = slot.tabs == nullptr || slot.tabs->isTabVisible(slot.tabs->indexOf(slot.holder));
        slot.action->setVisible(offered);
        slot.action->setEnabled(offered && isVisible());
        if (slot.tabs != nullptr) {
            const int number = offered ? ++(slot.tabs == views_ ? views : tables) : 0;
            const QKeySequence keys(QString(slot.tabs == views_ ? "Ctrl+%1" : "Alt+%1").arg(number));
            slot.action->setShortcut(offered ? keys : QKeySequence());
            if (offered) {
                slot.tabs->setTabToolTip(slot.tabs->indexOf(slot.holder), keys.toString(QKeySequence::NativeText));
            }
        }
    }
    enlarge_->setEnabled(isVisible());
}

void StudyPage::setBanners(QWidget* banners) {
    lower_->layout()->addWidget(banners);
}

QList<QWidget*> StudyPage::panes() const {
    QList<QWidget*> panes;
    for (const Slot& slot : slots_) {
        if (slot.content != nullptr && slot.content->isVisible()) {
            panes << slot.content;
        }
    }
    std::ranges::sort(panes, {}, [this](const QWidget* pane) {
        const QPoint corner = pane->mapTo(this, QPoint());
        return std::pair(corner.x(), corner.y());
    });
    return panes;
}

void StudyPage::fillMenu(QMenu* menu) {
    for (QTabWidget* tabs : {views_, tables_, static_cast<QTabWidget*>(nullptr)}) {
        for (const Slot& slot : slots_) {
            if (slot.tabs == tabs) {
                menu->addAction(slot.action);
            }
        }
        menu->addSeparator();
    }
    menu->addAction(enlarge_);
    menu->addAction("&Reset Layout", this, &StudyPage::resetLayout)->setObjectName("resetLayout");
    menu->addSeparator();
}

void StudyPage::enlargeView(bool enlarged) {
    space_->suspend(enlarged);
    lower_->setVisible(!enlarged);
    if (!enlarged) {
        restoreState(beforeEnlarging_, layoutVersion);
        return;
    }
    beforeEnlarging_ = saveState(layoutVersion);
    for (const Slot& slot : slots_) {
        if (slot.tabs == nullptr) {
            slot.holder->hide();
        }
    }
}

void StudyPage::showEvent(QShowEvent* event) {
    QMainWindow::showEvent(event);
    QVariantMap byHand = space_->byHand();
    if (!std::exchange(laidOut_, true)) {
        const QSettings settings;
        restoreState(settings.value(docksKey).toByteArray(), layoutVersion);
        byHand = settings.value(byHandKey).toMap();
    }
    space_->setByHand(byHand);
    numberTabs();
}

void StudyPage::saveLayout() const {
    if (laidOut_) {
        enlarge_->setChecked(false);
        QSettings settings;
        settings.setValue(docksKey, saveState(layoutVersion));
        settings.setValue(byHandKey, space_->byHand());
    }
}

void StudyPage::resetLayout() {
    enlarge_->setChecked(false);
    for (const Slot& slot : slots_) {
        if (auto* dock = qobject_cast<QDockWidget*>(slot.holder)) {
            addDockWidget(areaOf(slot.panel), dock);
        }
    }
    space_->setByHand({});
}

} // namespace tw::ui
