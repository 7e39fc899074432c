#include "ui/panels/study_page.h"

#include "ui/common/widgets.h"
#include "ui/panels/inspector.h"
#include "ui/panels/trial_panel.h"
#include "ui/panels/workload_panel.h"
#include "ui/plots/history_plot.h"
#include "ui/session/study_controller.h"

#include <QAction>
#include <QComboBox>
#include <QDockWidget>
#include <QSettings>
#include <QSplitter>
#include <QStatusBar>

#include <algorithm>

namespace tw::ui {
namespace {

constexpr auto docksKey = "layout/docks";
constexpr auto centreKey = "layout/centre";

QString conditionsText(const RunConditions& conditions) {
    QStringList parts{qtText(conditions.cpu), qtText(nameOf(conditions.target)),
                      countText(conditions.threads, "thread"),
                      conditions.timing == "model"  ? "caches as in the model"
                      : conditions.timing == "warm" ? "warm caches"
                                                    : "flushed caches",
                      qtText(conditions.restrictions)};
    if (conditions.device != "local") {
        parts.prepend(qtText(conditions.device));
    }
    parts.removeAll(QString());
    return parts.join(" · ");
}

std::vector<RunConditions> distinctConditions(const std::vector<Run>& runs) {
    std::vector<RunConditions> all;
    for (const Run& run : runs) {
        if (std::find(all.begin(), all.end(), run.conditions) == all.end()) {
            all.push_back(run.conditions);
        }
    }
    return all;
}

} // namespace

StudyPage::StudyPage(StudyController* controller, const Actions& actions)
    : controller_(controller), centre_(new QSplitter(Qt::Vertical)) {
    setWindowFlags(Qt::Widget);
    setObjectName("studyPage");
    auto* trials = new TrialPanel(controller->data(), controller->selection());
    centre_->addWidget(new HistoryPlot(controller->data(), controller->selection()));
    centre_->addWidget(trials);
    centre_->setChildrenCollapsible(false);
    setCentralWidget(centre_);
    connect(actions.find, &QAction::triggered, trials, &TrialPanel::focusFilter);

    workload_ =
        addPanel("Workload", new WorkloadPanel(controller->data(), controller->selection()), Qt::LeftDockWidgetArea);
    inspector_ = addPanel("Inspector", new Inspector(controller), Qt::RightDockWidgetArea);
    buildStatusBar();
}

QDockWidget* StudyPage::addPanel(const QString& title, QWidget* panel, Qt::DockWidgetArea area) {
    auto* dock = new QDockWidget(title, this);
    dock->setObjectName(title);
    dock->setFeatures(QDockWidget::DockWidgetMovable | QDockWidget::DockWidgetClosable);
    dock->setTitleBarWidget(makeLabel(title, "dockTitle"));
    dock->setWidget(panel);
    addDockWidget(area, dock);
    panelToggles_ << dock->toggleViewAction();
    panelToggles_.back()->setShortcut(QKeySequence(QString("Ctrl+%1").arg(panelToggles_.size())));
    return dock;
}

void StudyPage::buildStatusBar() {
    file_ = new ElidedLabel("muted", Qt::ElideMiddle);
    conditions_ = makeLabel({}, "muted");
    otherConditions_ = named(new QComboBox, "conditions", "Conditions whose trials are shown");
    otherConditions_->setToolTip("Trials can only be compared under equal conditions. This study has several.");
    otherConditions_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    statusBar()->setSizeGripEnabled(false);
    statusBar()->setContentsMargins(6, 0, 6, 0);
    statusBar()->addPermanentWidget(file_, 1);
    statusBar()->addPermanentWidget(conditions_);
    statusBar()->addPermanentWidget(otherConditions_);

    connect(controller_, &StudyController::statusChanged, this, &StudyPage::showConditions);
    connect(otherConditions_, &QComboBox::activated, this, [this](int index) {
        controller_->open(controller_->file(), distinctConditions(controller_->data()->runs()).at(index));
    });
}

void StudyPage::showConditions() {
    const StudyData& data = *controller_->data();
    file_->setText("Saved in " + qtPath(controller_->file().filename()));
    file_->setToolTip(plainToolTip(qtPath(controller_->file())));
    conditions_->setText(conditionsText(data.conditions()));

    const std::vector<RunConditions> all = distinctConditions(data.runs());
    conditions_->setVisible(all.size() == 1);
    otherConditions_->setVisible(all.size() > 1);
    otherConditions_->setEnabled(!controller_->status().ours());
    QStringList texts;
    for (const RunConditions& conditions : all) {
        const bool older = conditions.generator != all.back().generator;
        texts << conditionsText(conditions) + (older ? " · generator " + qtText(conditions.generator) : "");
    }
    if (otherConditions_->property("texts") != texts) {
        otherConditions_->setProperty("texts", texts);
        otherConditions_->clear();
        otherConditions_->addItems(texts);
    }
    otherConditions_->setCurrentIndex(
        static_cast<int>(std::find(all.begin(), all.end(), data.conditions()) - all.begin()));
}

void StudyPage::showEvent(QShowEvent* event) {
    QMainWindow::showEvent(event);
    if (!std::exchange(laidOut_, true)) {
        const QSettings settings;
        if (!restoreState(settings.value(docksKey).toByteArray()) ||
            !centre_->restoreState(settings.value(centreKey).toByteArray())) {
            resetLayout();
        }
    }
}

void StudyPage::saveLayout() const {
    if (laidOut_) {
        QSettings settings;
        settings.setValue(docksKey, saveState());
        settings.setValue(centreKey, centre_->saveState());
    }
}

void StudyPage::resetLayout() {
    addDockWidget(Qt::LeftDockWidgetArea, workload_);
    addDockWidget(Qt::RightDockWidgetArea, inspector_);
    workload_->show();
    inspector_->show();
    const int em = fontMetrics().height();
    resizeDocks({workload_, inspector_}, {em * 25, em * 20}, Qt::Horizontal);
    centre_->setSizes({6000, 4000});
}

} // namespace tw::ui
