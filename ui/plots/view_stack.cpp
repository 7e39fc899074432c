#include "ui/plots/view_stack.h"

#include "ui/common/format.h"
#include "ui/common/widgets.h"
#include "ui/plots/plot_export.h"

#include <QButtonGroup>
#include <QPushButton>
#include <QStackedLayout>

namespace tw::ui {

ViewStack::ViewStack()
    : choices_(new QButtonGroup(this)), views_(new QStackedLayout),
      save_(makeButton("Save…", "savePlotButton", "quiet")) {
    setRole(this, "sheet");
    save_->setAccessibleName("Save this plot as PNG or PDF");
    save_->setToolTip(save_->accessibleName());
    row_ = hbox({Filler(), save_}, 2, {6, 5, 8, 0});
    setLayout(vbox({row_, {views_, 1}}, 0));

    connect(choices_, &QButtonGroup::idToggled, this, [this](int index, bool chosen) {
        if (chosen) {
            views_->setCurrentIndex(index);
            save_->setVisible(isOfferedPlot(views_->currentWidget()));
        }
    });
    connect(save_, &QPushButton::clicked, this, [this] { askToSavePlot(views_->currentWidget()); });
}

void ViewStack::addView(QWidget* view, const QString& title, const char* object, const QString& help) {
    QPushButton* choice = makeToggle(title, object);
    choice->setToolTip(plainToolTip(help));
    choice->setAccessibleDescription(help);
    const int index = views_->addWidget(view);
    row_->insertWidget(index, choice);
    choices_->addButton(choice, index);
    choice->setChecked(index == 0);
}

void ViewStack::showView(QWidget* view) {
    choices_->button(views_->indexOf(view))->setChecked(true);
}

} // namespace tw::ui
