#include "ui/common/widgets.h"
#include "ui/panels/panels.h"
#include "ui/session/study_controller.h"

#include <QComboBox>
#include <QStatusBar>

#include <algorithm>

namespace tw::ui {
namespace {

QString conditionsText(const RunConditions& conditions) {
    if (conditions.imported()) {
        return "Measured by " + qtText(toolName(conditions)) + " on " + qtText(conditions.device);
    }
    QStringList parts{qtText(conditions.cpu), qtText(nameOf(conditions.target)),
                      countText(conditions.threads, "thread"),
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
        texts << conditionsText(conditions) +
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

QStatusBar* makeStatusBar(StudyController* controller) {
    auto* file = new ElidedLabel("muted", Qt::ElideMiddle);
    QLabel* conditions = makeLabel({}, "muted");
    auto* choice = named(new QComboBox, "conditions", "Conditions whose trials are shown");
    choice->setToolTip("Trials can only be compared under equal conditions. This study has several.");
    choice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    // However long a log's name for its device is, it must not widen the window.
    choice->setMinimumWidth(1);
    conditions->setMinimumWidth(1);
    auto* bar = new QStatusBar;
    bar->setSizeGripEnabled(false);
    bar->setContentsMargins(6, 0, 6, 0);
    bar->addPermanentWidget(file, 1);
    bar->addPermanentWidget(conditions);
    bar->addPermanentWidget(choice);

    QObject::connect(controller, &StudyController::statusChanged, bar, [=] {
        const StudyData& data = *controller->data();
        const QString toCome = data.unread() > 0 ? " · reading " + countText(data.unread(), "more trial") + "…" : "";
        file->setText("Saved in " + qtPath(controller->file().filename()) + toCome);
        file->setToolTip(plainToolTip(qtPath(controller->file())));
        conditions->setText(conditionsText(data.conditions()));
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
