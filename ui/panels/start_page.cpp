#include "ui/panels/start_page.h"

#include "ui/common/format.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/session/background.h"
#include "ui/workbench.h"

#include <QAction>
#include <QDateTime>
#include <QDir>
#include <QGridLayout>
#include <QLineEdit>
#include <QPushButton>

namespace tw::ui {
namespace {

QWidget* card(const QString& title, const QString& text, const QList<QWidget*>& controls) {
    auto* frame = new QFrame;
    setRole(frame, "card");
    frame->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* layout = new QVBoxLayout(frame);
    layout->setContentsMargins(16, 12, 16, 14);
    layout->addWidget(makeHeading(title, 1.15));
    layout->addWidget(makeParagraph(text, "muted"));
    layout->addStretch();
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

QString folderText(QString folder) {
    if (QDir::separator() == '/' && (folder + '/').startsWith(QDir::homePath() + '/')) {
        folder.replace(0, QDir::homePath().size(), "~");
    }
    return QDir::toNativeSeparators(folder);
}

} // namespace

StartPage::StartPage(const Workbench& bench)
    : dropCard_(card("Open a file, or drop it here",
                     "An ONNX model or a kernel file to tune, an earlier study, or a log of AutoTVM or Kernel Tuner.",
                     {makeButton(bench.command("open"), "primary")})),
      recentSlot_(new QVBoxLayout) {
    auto* cards = new QHBoxLayout;
    cards->setSpacing(12);
    cards->addWidget(dropCard_, 1);
    cards->addWidget(operatorCard(), 1);

    auto* column = new QWidget;
    column->setFixedWidth(fontMetrics().height() * 62);
    auto* layout = new QVBoxLayout(column);
    layout->addLayout(masthead());
    layout->addSpacing(16);
    layout->addLayout(cards);
    layout->addSpacing(12);
    layout->addWidget(makeHeading("Try an example"));
    layout->addLayout(exampleCards());
    layout->addSpacing(12);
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

QLayout* StartPage::exampleCards() {
    auto* row = new QHBoxLayout;
    row->setSpacing(12);
    for (const Example& example : examples()) {
        QPushButton* button = named(makeButton("Tune it", ""), example.id, "Tune the example: " + example.title);
        connect(button, &QPushButton::clicked, this, [this, &example] { emit exampleChosen(example); });
        row->addWidget(card(example.title, example.description, {button}), 1);
    }
    return row;
}

void StartPage::inviteDrop(bool inviting) {
    setRole(dropCard_, inviting ? "target" : "card");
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
    grid->setVerticalSpacing(0);
    grid->setHorizontalSpacing(18);
    grid->setColumnStretch(1, 1);
    if (studies.isEmpty()) {
        grid->addWidget(makeLabel("Each run is saved as a study while it goes. Yours will be listed here.", "muted"));
    }
    for (const QString& path : studies) {
        addRecent(grid, path);
    }
}

void StartPage::addRecent(QGridLayout* grid, const QString& path) {
    const QFileInfo file(path);
    QString name = fontMetrics().elidedText(file.completeBaseName(), Qt::ElideMiddle, 320);
    QPushButton* button = makeButton(name.replace('&', "&&"), "recentStudy", "quiet");
    button->setToolTip(plainToolTip(path));
    connect(button, &QPushButton::clicked, this, [this, path] { emit studyChosen(path); });
    auto* folder = new ElidedLabel("muted", Qt::ElideMiddle);
    folder->setText(folderText(file.path()));
    QLabel* date = makeLabel({}, "muted");
    date->setObjectName("recentDate");
    const int row = grid->rowCount();
    grid->addWidget(button, row, 0, Qt::AlignLeft);
    grid->addWidget(folder, row, 1);
    grid->addWidget(date, row, 2, Qt::AlignRight);
    // The file may be on a network that does not answer.
    fetchInBackground(
        date, [path] { return QFileInfo(path).lastModified(); },
        [date](const QDateTime& time) {
            date->setText(time.isValid() ? QLocale().toString(time, QLocale::ShortFormat) : "Not found");
        },
        [](const QString&) {});
}

} // namespace tw::ui
