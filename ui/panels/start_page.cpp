#include "ui/panels/start_page.h"

#include "ui/common/format.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/workbench.h"

#include <QAction>
#include <QDir>
#include <QGridLayout>
#include <QLineEdit>
#include <QPushButton>

namespace tw::ui {
namespace {

QWidget* card(const QString& title, const QString& text, const QList<QWidget*>& controls) {
    auto* frame = new QFrame;
    setRole(frame, "card");
    auto* layout = new QVBoxLayout(frame);
    layout->setContentsMargins(18, 14, 18, 16);
    layout->addWidget(makeHeading(title, 1.15));
    layout->addWidget(makeParagraph(text, "muted"));
    layout->addSpacing(4);
    auto* row = new QHBoxLayout;
    for (QWidget* control : controls) {
        row->addWidget(control);
    }
    if (controls.size() == 1) {
        row->addStretch();
    }
    layout->addLayout(row);
    return frame;
}

QLayout* masthead() {
    QLabel* logo = makeLabel();
    logo->setPixmap(applicationIcon().pixmap(56));
    auto* layout = new QGridLayout;
    layout->setHorizontalSpacing(14);
    layout->setVerticalSpacing(0);
    layout->addWidget(logo, 0, 0, 2, 1);
    layout->addWidget(makeHeading("Tunewright", 2), 0, 1);
    layout->addWidget(
        makeLabel("Finds the fastest correct kernels for this CPU, and exports them as a C library.", "muted"), 1, 1,
        Qt::AlignTop);
    layout->setColumnStretch(1, 1);
    return layout;
}

} // namespace

StartPage::StartPage(const Workbench& bench) : recentSlot_(new QVBoxLayout) {
    auto* cards = new QGridLayout;
    cards->setSpacing(12);
    cards->addWidget(card("Try the example", "Watch the layers of a small ResNet get faster. It takes a minute.",
                          {makeButton(bench.command("example"), "primary")}),
                     0, 0);
    cards->addWidget(card("Open a model or a study",
                          "Choose an ONNX file or an earlier study, or drop one on this window.",
                          {makeButton(bench.command("open"))}),
                     0, 1);
    cards->addWidget(operatorCard(), 1, 0, 1, 2);

    auto* column = new QWidget;
    column->setFixedWidth(fontMetrics().height() * 50);
    auto* layout = new QVBoxLayout(column);
    layout->addLayout(masthead());
    layout->addSpacing(16);
    layout->addLayout(cards);
    layout->addSpacing(14);
    layout->addWidget(makeHeading("Recent studies"));
    layout->addLayout(recentSlot_);

    auto* page = new QWidget;
    auto* centred = new QGridLayout(page);
    centred->addWidget(column, 1, 1);
    centred->setColumnStretch(0, 1);
    centred->setColumnStretch(2, 1);
    centred->setRowStretch(0, 2);
    centred->setRowStretch(2, 3);
    setWidget(page);
    setWidgetResizable(true);
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::NoFocus);
    named(this, "startPage", "Start page");
}

QWidget* StartPage::operatorCard() {
    auto* spec = named(new QLineEdit, "operator", "Operator");
    spec->setPlaceholderText("dense:m=128,n=768,k=768");
    QPushButton* next = makeButton("Tune…", "tuneOperator");
    const auto choose = [this, spec] {
        emit operatorChosen(spec->text().trimmed().isEmpty() ? spec->placeholderText() : spec->text().trimmed());
    };
    connect(spec, &QLineEdit::returnPressed, this, choose);
    connect(next, &QPushButton::clicked, this, choose);
    return card("Tune one operator",
                "Type a dense, matmul or conv2d with its shape, such as conv2d:h=56,w=56,ci=64,co=64,k=3,pad=1.",
                {spec, next});
}

void StartPage::showRecent(const QStringList& studies) {
    if (recent_ != nullptr) {
        recent_->hide();
        recent_->deleteLater();
    }
    recent_ = new QWidget;
    recentSlot_->addWidget(recent_);
    auto* grid = new QGridLayout(recent_);
    grid->setContentsMargins({});
    grid->setVerticalSpacing(2);
    grid->setColumnStretch(1, 1);
    if (studies.isEmpty()) {
        grid->addWidget(makeLabel("Each run is saved as a study while it goes. Yours will be listed here.", "muted"));
    }
    int row = 0;
    for (const QString& path : studies) {
        const QFileInfo file(path);
        QString name = fontMetrics().elidedText(file.completeBaseName(), Qt::ElideMiddle, 320);
        QPushButton* button = makeButton(name.replace('&', "&&"), "recentStudy", "quiet");
        button->setToolTip(plainToolTip(path));
        connect(button, &QPushButton::clicked, this, [this, path] { emit studyChosen(path); });
        auto* folder = new ElidedLabel("muted", Qt::ElideMiddle);
        folder->setText(QDir::toNativeSeparators(file.path()));
        folder->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
        grid->addWidget(button, row, 0, Qt::AlignLeft);
        grid->addWidget(folder, row++, 1);
    }
}

} // namespace tw::ui
