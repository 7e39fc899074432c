#include "ui/panels/start_page.h"

#include "ui/common/format.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/main_window.h"
#include "ui/session/background.h"
#include "ui/session/examples.h"

#include <QAction>
#include <QDateTime>
#include <QDir>
#include <QGridLayout>
#include <QLineEdit>
#include <QPushButton>

namespace tw::ui {
namespace {

QWidget* card(const QString& title, const QString& text, const std::vector<Part>& controls) {
    QWidget* frame =
        frameOf(vbox({makeHeading(title, 1.15), makeParagraph(text, "muted"), Filler(), Gap{4}, hbox(controls)},
                     usualSpacing, {16, 12, 16, 14}),
                "card");
    frame->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    return frame;
}

QLayout* masthead() {
    QLabel* logo = makeLabel();
    logo->setPixmap(applicationIcon().pixmap(56));
    QLabel* motto =
        makeLabel("Finds the fastest correct kernels for this CPU, and exports them as a C library.", "muted");
    return hbox({logo, {vbox({makeHeading("Tunewright", 2), {motto, 0, Qt::AlignTop}}, 0), 1}}, 14);
}

QString folderText(QString folder) {
    if (QDir::separator() == '/' && (folder + '/').startsWith(QDir::homePath() + '/')) {
        folder.replace(0, QDir::homePath().size(), "~");
    }
    return QDir::toNativeSeparators(folder);
}

} // namespace

StartPage::StartPage(MainWindow& window)
    : window_(window),
      dropCard_(card("Open a file, or drop it here",
                     "An ONNX model or a kernel file to tune, an earlier study, or a log of AutoTVM or Kernel Tuner.",
                     {makeButton(window.command("open"), "primary"), Filler()})),
      recentSlot_(new QVBoxLayout) {
    QWidget* column = frameOf(
        vbox({masthead(), Gap{16}, hbox({{dropCard_, 1}, {operatorCard(), 1}}, 12), Gap{12},
              makeHeading("Try an example"), exampleCards(), Gap{12}, makeHeading("Recent studies"), recentSlot_},
             usualSpacing, {9, 9, 9, 9}));
    column->setFixedWidth(fontMetrics().height() * 62);
    setWidget(frameOf(vbox({{Filler(), 2}, {column, 0, Qt::AlignHCenter}, {Filler(), 3}}, usualSpacing, {9, 9, 9, 9})));
    setWidgetResizable(true);
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::NoFocus);
    named(this, "startPage", "Start page");
}

QLayout* StartPage::exampleCards() {
    QBoxLayout* row = hbox({}, 12);
    for (const Example& example : examples()) {
        QPushButton* button = named(makeButton("Tune it", ""), example.id, "Tune the example: " + example.title);
        connect(button, &QPushButton::clicked, this, [this, &example] { window_.startExample(requestFor(example)); });
        row->addWidget(card(example.title, example.description, {button, Filler()}), 1);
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
        window_.offerRun(spec->text().trimmed().isEmpty() ? spec->placeholderText() : spec->text().trimmed(), {});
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
    connect(button, &QPushButton::clicked, this, [this, path] { window_.openFile(path); });
    auto* folder = new ElidedLabel("muted", Qt::ElideMiddle);
    folder->setText(folderText(file.path()));
    QLabel* date = named(makeLabel({}, "muted"), "recentDate");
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
