#include "ui/common/widgets.h"
#include "ui/panels/panels.h"
#include "ui/session/study_controller.h"
#include "ui/workbench.h"

#include <QComboBox>
#include <QGridLayout>

#include <algorithm>

namespace tw::ui {
namespace {

QString conditionsText(const RunConditions& conditions, const StudyData& data) {
    if (data.isOfProgram() && !conditions.imported()) {
        return qtText(conditions.cpu);
    }
    if (conditions.imported()) {
        return "Measured by " + qtText(toolName(conditions)) + " on " + qtText(conditions.device);
    }
    QStringList parts{qtText(conditions.cpu), conditions.onGpu() ? "" : qtText(nameOf(conditions.target)),
                      conditions.onGpu() ? "" : countText(conditions.threads, "thread"),
                      conditions.timing.starts_with("model") ? "caches as in the model"
                      : conditions.timing == "warm"          ? "warm caches"
                                                             : "flushed caches",
                      qtText(conditions.restrictions)};
    if (conditions.device != "local") {
        parts.prepend(qtText(conditions.device));
    }
    parts.removeAll(QString());
    return parts.join(" · ");
}

void offerConditions(QComboBox* choice, const StudyData& data) {
    const std::vector<RunConditions> all = conditionsOf(data.runs());
    QStringList texts;
    for (const RunConditions& conditions : all) {
        const bool older = !conditions.imported() && conditions.generator != data.latestRun()->conditions.generator;
        texts << conditionsText(conditions, data) +
                     (older ? " · earlier code (" + qtText(conditions.generator).right(6) + ")" : "");
    }
    if (choice->property("texts") != texts) {
        choice->setProperty("texts", texts);
        choice->clear();
        choice->addItems(texts);
    }
    choice->setCurrentIndex(static_cast<int>(std::ranges::find(all, data.conditions()) - all.begin()));
}

} // namespace

QWidget* makeStatusBar(const Workbench& bench) {
    StudyController* controller = bench.controller();
    auto* file = named(new ElidedLabel("muted", Qt::ElideMiddle), "studyFile");
    file->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    file->setContentsMargins(0, 0, 12, 0);
    QLabel* conditions = makeLabel({}, "muted");
    auto* choice = named(new QComboBox, "conditions", "Conditions whose trials are shown");
    choice->setToolTip("Trials can only be compared under equal conditions. This study has several.");
    choice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    // However long a log's name for its device is, it must not widen the window.
    choice->setMinimumWidth(1);
    conditions->setMinimumWidth(1);
    // A message lies over the file's name, where it hides no control and moves none.
    bench.messages()->reserve(2);
    auto* shared = new QGridLayout;
    shared->addWidget(file, 0, 0);
    shared->addWidget(bench.messages(), 0, 0);
    shared->setColumnMinimumWidth(0, 36 * file->fontMetrics().height());
    QWidget* bar = named(frameOf(hbox({conditions, choice, {shared, 1}}, 12, {12, 0, 0, 0}), "footer"), "statusBar");
    bench.messages()->raise();

    QObject::connect(controller, &StudyController::statusChanged, bar, [=] {
        const StudyData& data = *controller->data();
        const QString toCome = data.unread() > 0 ? " · reading " + countText(data.unread(), "more trial") + "…" : "";
        file->setText(!controller->file().empty()   ? "Saved in " + qtPath(controller->file().filename()) + toCome
                      : controller->status().ours() ? "Starting the run…"
                                                    : "F1 opens the manual");
        file->setToolTip(plainToolTip(qtPath(controller->file())));
        conditions->setText(conditionsText(data.conditions(), data));
        offerConditions(choice, data);
        conditions->setVisible(choice->count() == 1);
        choice->setVisible(choice->count() > 1);
        choice->setEnabled(!controller->status().ours());
    });
    QObject::connect(choice, &QComboBox::activated, bar, [controller](int index) {
        controller->open(controller->file(), conditionsOf(controller->data()->runs()).at(index));
    });
    return bar;
}

} // namespace tw::ui
