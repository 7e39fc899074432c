#include "ui/common/widgets.h"
#include "ui/models/study_data.h"
#include "ui/panels/panels.h"

#include <QPlainTextEdit>
#include <QScrollBar>

namespace tw::ui {

QWidget* makeOutputPanel(const StudyData* data) {
    auto* box = named(new QPlainTextEdit, "liveOutput", "What the program prints");
    styleAsCode(box);
    box->setFrameShape(QFrame::NoFrame);
    box->setPlaceholderText("What the running trial prints appears here. Each trial's Log keeps it.");
    const auto refresh = [box, data] {
        const QString output = qtText(data->live().progress.output);
        // Whoever has selected some of it wants to copy that.
        if (box->isVisible() && !box->textCursor().hasSelection() && box->property("shown") != output) {
            QScrollBar* bar = box->verticalScrollBar();
            const bool follows = bar->value() == bar->maximum();
            const int position = bar->value();
            box->setProperty("shown", output);
            box->setPlainText(output);
            bar->setValue(follows ? bar->maximum() : position);
        }
    };
    whenShown(box, refresh);
    QObject::connect(data, &StudyData::liveChanged, box, refresh);
    return box;
}

} // namespace tw::ui
