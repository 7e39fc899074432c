#include "ui/panels/study_status_bar.h"

#include "ui/common/widgets.h"
#include "ui/session/study_controller.h"

#include <QComboBox>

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

} // namespace

StudyStatusBar::StudyStatusBar(StudyController* controller)
    : controller_(controller), file_(new ElidedLabel("muted", Qt::ElideMiddle)), conditions_(makeLabel({}, "muted")),
      otherConditions_(named(new QComboBox, "conditions", "Conditions whose trials are shown")) {
    otherConditions_->setToolTip("Trials can only be compared under equal conditions. This study has several.");
    otherConditions_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    // However long a log's name for its device is, it must not widen the window.
    otherConditions_->setMinimumWidth(1);
    conditions_->setMinimumWidth(1);
    setSizeGripEnabled(false);
    setContentsMargins(6, 0, 6, 0);
    addPermanentWidget(file_, 1);
    addPermanentWidget(conditions_);
    addPermanentWidget(otherConditions_);

    connect(controller_, &StudyController::statusChanged, this, &StudyStatusBar::refresh);
    connect(otherConditions_, &QComboBox::activated, this, [this](int index) {
        controller_->open(controller_->file(), conditionsOf(controller_->data()->runs()).at(index));
    });
}

void StudyStatusBar::refresh() {
    const StudyData& data = *controller_->data();
    const QString toCome = data.unread() > 0 ? " · reading " + countText(data.unread(), "more trial") + "…" : "";
    file_->setText("Saved in " + qtPath(controller_->file().filename()) + toCome);
    file_->setToolTip(plainToolTip(qtPath(controller_->file())));
    conditions_->setText(conditionsText(data.conditions()));

    const std::vector<RunConditions> all = conditionsOf(data.runs());
    conditions_->setVisible(all.size() == 1);
    otherConditions_->setVisible(all.size() > 1);
    otherConditions_->setEnabled(!controller_->status().ours());
    QStringList texts;
    for (const RunConditions& conditions : all) {
        const bool older = !conditions.imported() && conditions.generator != data.latestRun()->conditions.generator;
        texts << conditionsText(conditions) +
                     (older ? " · earlier code (" + qtText(conditions.generator).right(6) + ")" : "");
    }
    if (otherConditions_->property("texts") != texts) {
        otherConditions_->setProperty("texts", texts);
        otherConditions_->clear();
        otherConditions_->addItems(texts);
    }
    otherConditions_->setCurrentIndex(
        static_cast<int>(std::find(all.begin(), all.end(), data.conditions()) - all.begin()));
}

} // namespace tw::ui
