#include "ui/panels/start_page.h"

#include "ui/common/format.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/main_window.h"
#include "ui/panels/recent_studies.h"
#include "ui/session/examples.h"

#include <QAction>
#include <QGridLayout>
#include <QLineEdit>
#include <QPushButton>

namespace tw::ui {
namespace {

QWidget* card(const QString& title, const QString& text, const std::vector<Part>& controls) {
    QWidget* frame = frameOf(vbox({makeHeading(title, 1.15), makeParagraph(text, "muted"), Filler(), hbox(controls)},
                                  usualSpacing, {14, 10, 14, 10}),
                             "card");
    frame->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    return frame;
}

QLayout* masthead() {
    QLabel* logo = makeLabel();
    logo->setPixmap(applicationIcon().pixmap(56));
    QLabel* motto =
        makeLabel("Finds the fastest correct kernels for a CPU or a GPU, and exports them for your program.", "muted");
    return hbox({logo, {vbox({makeHeading("Tunewright", 2), {motto, 0, Qt::AlignTop}}, 0), 1}}, 14);
}

} // namespace

StartPage::StartPage(MainWindow& window)
    : window_(window),
      dropCard_(
          card("Open a C, C++, OpenCL or CUDA source, or drop it here",
               "Tunewright proposes its knobs and arguments. It also opens kernel files, ONNX "
               "models, studies, and logs of AutoTVM or Kernel Tuner.",
               {makeButton(window.command("open"), "primary"), makeButton(window.command("newProgram")), Filler()})),
      recent_(new RecentStudies([&window](const QString& path) { window.openFile(path); })) {
    QWidget* column =
        frameOf(vbox({masthead(), Gap{6}, hbox({{dropCard_, 1}, {operatorCard(), 1}}, 12), Gap{6},
                      makeHeading("Try an example"), exampleCards(), Gap{6}, makeHeading("Recent studies"), recent_},
                     usualSpacing, {9, 9, 9, 9}));
    column->setMaximumWidth(fontMetrics().height() * 78);
    // It hangs from the top, so that nothing moves when a banner appears or the list changes.
    setWidget(frameOf(vbox({hbox({{Filler(), 1}, {column, 1000}, {Filler(), 1}}, 0), {Filler(), 1}}, 0, {9, 6, 9, 0})));
    setWidgetResizable(true);
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::NoFocus);
    named(this, "startPage", "Start page");
}

QLayout* StartPage::exampleCards() {
    constexpr int columns = 5;
    auto* grid = new QGridLayout;
    grid->setSpacing(12);
    for (int place = 0; const Example& example : examples()) {
        QPushButton* button = named(makeButton("Tune it", ""), example.id, "Tune the example: " + example.title);
        connect(button, &QPushButton::clicked, this, [this, &example] { window_.startExample(requestFor(example)); });
        grid->addWidget(card(example.title, example.description, {button, Filler()}), place / columns, place % columns);
        grid->setColumnStretch(place++ % columns, 1);
    }
    return grid;
}

void StartPage::inviteDrop(bool inviting) {
    setRole(dropCard_, inviting ? "target" : "card");
}

QWidget* StartPage::operatorCard() {
    auto* spec = named(new QLineEdit, "operator", "Operator");
    spec->setPlaceholderText("dense:m=128,n=768,k=768");
    QPushButton* next = makeButton("Tune…", "tuneOperator");
    const auto choose = [this, spec] {
        window_.offerRun(spec->text().trimmed().isEmpty() ? spec->placeholderText() : spec->text().trimmed(), {});
    };
    connect(spec, &QLineEdit::returnPressed, this, choose);
    connect(next, &QPushButton::clicked, this, choose);
    return card(
        "Tune one operator",
        "Type a dense, matmul, attention or conv2d with its shape, such as conv2d:h=56,w=56,ci=64,co=64,k=3,pad=1.",
        {spec, next});
}

void StartPage::refreshRecent() {
    recent_->refresh();
}

} // namespace tw::ui
