#include "ui/common/layout.h"

#include "ui/common/widgets.h"

#include <QScrollArea>

namespace tw::ui {
namespace {

QBoxLayout* filled(QBoxLayout* box, const std::vector<Part>& parts, int spacing, QMargins margins) {
    box->setSpacing(spacing);
    box->setContentsMargins(margins);
    for (const Part& part : parts) {
        if (QWidget* const* widget = std::get_if<QWidget*>(&part.content)) {
            box->addWidget(*widget, part.stretch, part.alignment);
        } else if (QLayout* const* layout = std::get_if<QLayout*>(&part.content)) {
            box->addLayout(*layout, part.stretch);
        } else if (const Gap* gap = std::get_if<Gap>(&part.content)) {
            box->addSpacing(gap->pixels);
        } else {
            box->addStretch(part.stretch);
        }
    }
    return box;
}

} // namespace

QBoxLayout* hbox(const std::vector<Part>& parts, int spacing, QMargins margins) {
    return filled(new QHBoxLayout, parts, spacing, margins);
}

QBoxLayout* vbox(const std::vector<Part>& parts, int spacing, QMargins margins) {
    return filled(new QVBoxLayout, parts, spacing, margins);
}

QWidget* frameOf(QLayout* layout, const char* role) {
    auto* frame = new QFrame;
    setRole(frame, role);
    frame->setLayout(layout);
    return frame;
}

QScrollArea* scrolling(QWidget* content) {
    auto* area = new QScrollArea;
    area->setWidget(content);
    area->setWidgetResizable(true);
    area->setFrameShape(QFrame::NoFrame);
    area->setFocusPolicy(Qt::NoFocus);
    return area;
}

} // namespace tw::ui
